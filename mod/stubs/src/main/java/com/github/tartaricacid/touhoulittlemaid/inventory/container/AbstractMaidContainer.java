package com.github.tartaricacid.touhoulittlemaid.inventory.container;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import net.minecraft.world.inventory.AbstractContainerMenu;

public abstract class AbstractMaidContainer extends AbstractContainerMenu {
    private final EntityMaid maid;

    protected AbstractMaidContainer(EntityMaid maid) {
        this.maid = maid;
    }

    public EntityMaid getMaid() {
        return maid;
    }
}
