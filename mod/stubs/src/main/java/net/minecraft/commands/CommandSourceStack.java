package net.minecraft.commands;

import net.minecraft.network.chat.Component;
import net.minecraft.server.level.ServerPlayer;
import net.minecraft.world.entity.Entity;

public class CommandSourceStack {
    private final ServerPlayer player;

    /** The player is null for the console. */
    public CommandSourceStack(ServerPlayer player) {
        this.player = player;
    }

    public Entity getEntity() {
        return player;
    }

    public boolean hasPermission(int level) {
        return level <= (player == null ? 4 : player.permissionLevel);
    }

    public void sendSystemMessage(Component message) {
        if (player == null) {
            System.out.println("notice console: " + message.getString());
        } else {
            player.sendSystemMessage(message);
        }
    }
}
