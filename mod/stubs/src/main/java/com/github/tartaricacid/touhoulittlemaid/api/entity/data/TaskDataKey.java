package com.github.tartaricacid.touhoulittlemaid.api.entity.data;

import net.minecraft.nbt.CompoundTag;
import net.minecraft.resources.ResourceLocation;

public interface TaskDataKey<T> {
    ResourceLocation getKey();

    CompoundTag writeSaveData(T data);

    T readSaveData(CompoundTag saved);

    default CompoundTag writeSyncData(T data) {
        return writeSaveData(data);
    }

    default T readSyncData(CompoundTag sent) {
        return readSaveData(sent);
    }
}
