package com.github.tartaricacid.touhoulittlemaid.entity.favorability;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;

public class FavorabilityManager {
    private final EntityMaid maid;

    public FavorabilityManager(EntityMaid maid) {
        this.maid = maid;
    }

    public int getLevel() {
        return maid.favorability < 64 ? 0 : maid.favorability < 192 ? 1 : maid.favorability < 384 ? 2 : 3;
    }
}
