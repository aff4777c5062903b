package net.minecraft.server.level;

import net.minecraft.world.entity.player.Player;

public class ServerPlayer extends Player {
    public String language = "en_us";
    public int permissionLevel;

    /** Both loaders add this to the game's class. */
    public String getLanguage() {
        return language;
    }
}
