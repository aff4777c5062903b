package net.minecraft.nbt;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.UUID;

public class CompoundTag implements Serializable {
    private static final long serialVersionUID = 1;

    public final LinkedHashMap<String, Serializable> values = new LinkedHashMap<>();

    public boolean hasUUID(String name) {
        return values.get(name) instanceof UUID;
    }

    /** Throws if there is none, as the game does. */
    public UUID getUUID(String name) {
        if (!hasUUID(name)) {
            throw new IllegalArgumentException(name + " is not a UUID");
        }
        return (UUID) values.get(name);
    }

    public void putUUID(String name, UUID id) {
        values.put(name, new UUID(id.getMostSignificantBits(), id.getLeastSignificantBits()));
    }

    public CompoundTag getCompound(String name) {
        return values.get(name) instanceof CompoundTag tag ? tag : new CompoundTag();
    }
}
