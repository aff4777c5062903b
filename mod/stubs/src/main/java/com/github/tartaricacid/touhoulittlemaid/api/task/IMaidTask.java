package com.github.tartaricacid.touhoulittlemaid.api.task;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import net.minecraft.resources.ResourceLocation;

public interface IMaidTask {
    ResourceLocation getUid();

    String getMaidActionSummary();

    default boolean isEnable(EntityMaid maid) {
        return true;
    }

    default boolean isHidden(EntityMaid maid) {
        return false;
    }

    FunctionCallSwitchResult onFunctionCallSwitch(EntityMaid maid);
}
