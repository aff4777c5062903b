package net.minecraft.server.level;

import net.minecraft.server.MinecraftServer;
import net.minecraft.world.entity.Entity;
import net.minecraft.world.level.Level;

public class ServerLevel extends Level {
    public ServerLevel(MinecraftServer server, String dimension) {
        super(server, dimension);
    }

    public Iterable<Entity> getAllEntities() {
        server.checkThread();
        return entities.values();
    }
}
