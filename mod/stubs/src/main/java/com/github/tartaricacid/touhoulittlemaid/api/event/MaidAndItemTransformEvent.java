package com.github.tartaricacid.touhoulittlemaid.api.event;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import net.minecraft.nbt.CompoundTag;
import net.neoforged.bus.api.Event;

public abstract class MaidAndItemTransformEvent extends Event {
    private final EntityMaid maid;
    private final CompoundTag data;

    protected MaidAndItemTransformEvent(EntityMaid maid, CompoundTag data) {
        this.maid = maid;
        this.data = data;
    }

    public EntityMaid getMaid() {
        return maid;
    }

    public CompoundTag getData() {
        return data;
    }

    public static class ToItem extends MaidAndItemTransformEvent {
        public ToItem(EntityMaid maid, CompoundTag data) {
            super(maid, data);
        }
    }

    public static class ToMaid extends MaidAndItemTransformEvent {
        public ToMaid(EntityMaid maid, CompoundTag data) {
            super(maid, data);
        }
    }
}
