package net.minecraft.server.players;

import java.util.List;
import net.minecraft.server.MinecraftServer;
import net.minecraft.server.level.ServerPlayer;

public class PlayerList {
    private final MinecraftServer server;

    public PlayerList(MinecraftServer server) {
        this.server = server;
    }

    public List<ServerPlayer> getPlayers() {
        server.checkThread();
        return List.copyOf(server.onlinePlayers.values());
    }
}
