package com.github.tartaricacid.touhoulittlemaid.ai.service;

import net.minecraft.resources.ResourceLocation;

public interface SerializableSite {
    static ResourceLocation defaultIcon(String apiType) {
        return new ResourceLocation("touhou_little_maid:" + apiType + ".png");
    }
}
