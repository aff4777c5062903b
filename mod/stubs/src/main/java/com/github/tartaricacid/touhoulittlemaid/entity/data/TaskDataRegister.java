package com.github.tartaricacid.touhoulittlemaid.entity.data;

import com.github.tartaricacid.touhoulittlemaid.api.entity.data.TaskDataKey;
import java.util.HashMap;
import java.util.Map;
import net.minecraft.resources.ResourceLocation;

/** The game can also make a key of a codec. That is left out, since such a key can throw in her save and her load. */
public class TaskDataRegister {
    static final Map<ResourceLocation, TaskDataKey<?>> KEYS = new HashMap<>();

    public <T> TaskDataKey<T> register(TaskDataKey<T> key) {
        KEYS.put(key.getKey(), key);
        return key;
    }
}
