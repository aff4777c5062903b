package com.github.tartaricacid.touhoulittlemaid.util;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import net.minecraft.core.BlockPos;

public final class TeleportHelper {
    private TeleportHelper() {}

    /** It needs ground near her height, and does not ask in which dimension her home is. */
    public static boolean teleportToRestrictCenter(EntityMaid maid) {
        BlockPos center = maid.restrictCenter;
        if (!maid.level.isLoaded(center)) {
            throw new IllegalStateException("the game thread would wait for a chunk");
        }
        if (Math.abs(center.getY() - maid.y) > 3) {
            return false;
        }
        maid.x = center.getX();
        maid.z = center.getZ();
        return true;
    }
}
