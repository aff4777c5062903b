package com.github.tartaricacid.touhoulittlemaid.entity.data;

import com.github.tartaricacid.touhoulittlemaid.api.entity.data.TaskDataKey;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import net.minecraft.nbt.CompoundTag;
import net.minecraft.resources.ResourceLocation;

/** What add-ons keep on one maid. As in the game, nothing guards their keys: an error or a null fails the caller. */
public final class MaidTaskDataMaps {
    public static final String TAG = "MaidTaskDataMaps";

    /** By the key's object, so a second key of the same name finds nothing. */
    private final Map<TaskDataKey<Object>, Object> data = new IdentityHashMap<>();

    @SuppressWarnings("unchecked")
    public <T> T getData(TaskDataKey<T> key) {
        return (T) data.get(key);
    }

    @SuppressWarnings("unchecked")
    public void setData(TaskDataKey<?> key, Object value) {
        data.put((TaskDataKey<Object>) key, Objects.requireNonNull(value));
    }

    public void writeSaveData(CompoundTag maid) {
        maid.values.put(TAG, write(TaskDataKey::writeSaveData));
    }

    /** It forgets what was set before, and drops the data of a key that is not registered by now. */
    public void readSaveData(CompoundTag maid) {
        data.clear();
        CompoundTag all = maid.getCompound(TAG);
        for (String name : all.values.keySet()) {
            TaskDataKey<?> key = TaskDataRegister.KEYS.get(Objects.requireNonNull(ResourceLocation.tryParse(name)));
            if (key != null) {
                setData(key, key.readSaveData(all.getCompound(name)));
            }
        }
    }

    /** What is sent to every player near her. */
    public CompoundTag getUpdateTag() {
        return write(TaskDataKey::writeSyncData);
    }

    /** A client that has the key reads what it was sent. */
    public void readFromServer(CompoundTag sent) {
        for (String name : sent.values.keySet()) {
            TaskDataKey<?> key = TaskDataRegister.KEYS.get(ResourceLocation.tryParse(name));
            if (key != null) {
                setData(key, key.readSyncData(sent.getCompound(name)));
            }
        }
    }

    private CompoundTag write(BiFunction<TaskDataKey<Object>, Object, CompoundTag> writer) {
        CompoundTag all = new CompoundTag();
        data.forEach((key, value) ->
                all.values.put(key.getKey().toString(), Objects.requireNonNull(writer.apply(key, value))));
        return all;
    }
}
