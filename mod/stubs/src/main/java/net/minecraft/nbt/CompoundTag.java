package net.minecraft.nbt;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

public class CompoundTag {
    public final Map<String, UUID> uuids = new HashMap<>();

    public boolean hasUUID(String name) {
        return uuids.containsKey(name);
    }

    public UUID getUUID(String name) {
        return Objects.requireNonNull(uuids.get(name));
    }
}
