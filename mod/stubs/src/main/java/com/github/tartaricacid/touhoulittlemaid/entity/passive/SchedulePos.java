package com.github.tartaricacid.touhoulittlemaid.entity.passive;

import net.minecraft.core.BlockPos;
import net.minecraft.resources.ResourceLocation;

/** Her home. The game keeps three points, and this keeps one. */
public final class SchedulePos {
    /** Null until a compass has set it. */
    public BlockPos point;

    /** Where she stood when she was last told to stay. It is kept when she follows again. */
    public BlockPos stayedAt = new BlockPos(0, 0, 0);

    public ResourceLocation dimension = new ResourceLocation("minecraft:overworld");

    public boolean isConfigured() {
        return point != null;
    }

    public ResourceLocation getDimension() {
        return dimension;
    }

    public BlockPos getWorkPos() {
        return point == null ? stayedAt : point;
    }

    /** Without a compass, her home is where she stands. */
    public void setHomeModeEnable(EntityMaid maid) {
        if (point == null) {
            stayedAt = new BlockPos(maid.x, maid.y, maid.z);
            dimension = maid.level.dimension().location();
        }
        maid.restrictCenter = getWorkPos();
    }

    public BlockPos getNearestPos(EntityMaid maid) {
        return point;
    }

    public BlockPos getIdlePos() {
        return getWorkPos();
    }

    public BlockPos getSleepPos() {
        return getWorkPos();
    }

    public void restrictTo(EntityMaid maid) {
        if (maid.isHomeModeEnable()) {
            maid.restrictCenter = getWorkPos();
        }
    }
}
