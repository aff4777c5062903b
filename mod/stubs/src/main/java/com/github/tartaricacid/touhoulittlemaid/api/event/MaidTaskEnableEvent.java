package com.github.tartaricacid.touhoulittlemaid.api.event;

import com.github.tartaricacid.touhoulittlemaid.api.task.IMaidTask;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import net.neoforged.bus.api.Event;
import net.neoforged.bus.api.ICancellableEvent;

public class MaidTaskEnableEvent extends Event implements ICancellableEvent {
    public final IMaidTask task;
    public final EntityMaid maid;

    public MaidTaskEnableEvent(IMaidTask task, EntityMaid maid) {
        this.task = task;
        this.maid = maid;
    }
}
