package net.minecraft.world.level;

import java.util.LinkedHashMap;
import java.util.Map;
import net.minecraft.core.BlockPos;
import net.minecraft.resources.ResourceKey;
import net.minecraft.resources.ResourceLocation;
import net.minecraft.server.MinecraftServer;
import net.minecraft.world.entity.Entity;

public abstract class Level {
    public final MinecraftServer server;
    /** The entities that are tracked, by their number. */
    public final Map<Integer, Entity> entities = new LinkedHashMap<>();

    public long dayTime = 1000;

    private final ResourceKey<Level> dimension;

    protected Level(MinecraftServer server, String dimension) {
        this.server = server;
        this.dimension = new ResourceKey<>(new ResourceLocation(dimension));
    }

    public ResourceKey<Level> dimension() {
        return dimension;
    }

    public int hour() {
        return (int) (dayTime / 1000 + 6) % 24;
    }

    public Entity getEntity(int number) {
        server.checkThread();
        return entities.get(number);
    }

    /** The players stand at 0, 0, and see ten chunks far. */
    public boolean isLoaded(BlockPos place) {
        return Math.max(Math.abs(place.getX()), Math.abs(place.getZ())) < 160;
    }

    public long getDayTime() {
        return dayTime;
    }
}
