package net.minecraft.world.level.storage;

/** A place in a world's folder. */
public class LevelResource {
    public static final LevelResource ROOT = new LevelResource(".");

    public final String id;

    public LevelResource(String id) {
        this.id = id;
    }
}
