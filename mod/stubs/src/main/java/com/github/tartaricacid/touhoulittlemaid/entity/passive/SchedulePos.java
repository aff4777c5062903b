package com.github.tartaricacid.touhoulittlemaid.entity.passive;

import net.minecraft.core.BlockPos;
import net.minecraft.resources.ResourceLocation;

/** Her home. The game keeps three points, and this keeps one. */
public final class SchedulePos {
    /** Null until a compass has set it. */
    public BlockPos point;

    public ResourceLocation dimension;

    public boolean isConfigured() {
        return point != null;
    }

    public ResourceLocation getDimension() {
        return dimension;
    }

    public BlockPos getNearestPos(EntityMaid maid) {
        return point;
    }
}
