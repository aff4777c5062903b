package net.minecraft.world.entity;

import java.util.UUID;
import net.minecraft.network.chat.Component;
import net.minecraft.world.level.Level;

public abstract class Entity {
    public enum RemovalReason {
        KILLED,
        DISCARDED,
        UNLOADED_TO_CHUNK,
        CHANGED_DIMENSION
    }

    public int number;
    public UUID uuid;
    public String type;
    /** For a maid this is her name tag, and null if she has none. */
    public Component name;

    public Level level;
    public int x;
    public int y = 64;
    public int z;
    public RemovalReason removal;
    public boolean spectator;

    public UUID getUUID() {
        return uuid;
    }

    public Component getName() {
        level.server.checkThread();
        return name;
    }

    public Level level() {
        return level;
    }

    public int getBlockX() {
        return x;
    }

    public int getBlockY() {
        return y;
    }

    public int getBlockZ() {
        return z;
    }

    public RemovalReason getRemovalReason() {
        return removal;
    }

    public boolean isSpectator() {
        return spectator;
    }

    public void sendSystemMessage(Component message) {
        System.out.println("notice " + getName().getString() + ": " + message.getString());
    }
}
