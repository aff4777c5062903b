package com.github.tartaricacid.touhoulittlemaid.api.task;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.mojang.datafixers.util.Pair;
import java.util.List;
import java.util.function.Predicate;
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

    default List<Pair<String, Predicate<EntityMaid>>> getEnableConditionDesc(EntityMaid maid) {
        return List.of();
    }

    default List<Pair<String, Predicate<EntityMaid>>> getConditionDescription(EntityMaid maid) {
        return List.of();
    }

    FunctionCallSwitchResult onFunctionCallSwitch(EntityMaid maid);
}
