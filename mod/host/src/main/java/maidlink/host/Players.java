package maidlink.host;

import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import net.minecraft.commands.CommandSourceStack;
import net.minecraft.commands.Commands;
import net.minecraft.network.chat.Component;
import net.minecraft.server.level.ServerPlayer;
import net.neoforged.neoforge.common.NeoForge;
import net.neoforged.neoforge.event.RegisterCommandsEvent;

/** The console's lines for Steve and Alex themselves, and for the commands that they type. */
final class Players {
    static final Map<UUID, String> NAMES = Map.of(World.STEVE, "Steve", World.ALEX, "Alex");

    /** Mohist and Arclight list the commands before the server has started, and a reload keeps only those. */
    private static Set<String> knownToBukkit = Set.of();

    private Players() {}

    static void listForBukkit(Commands commands) {
        knownToBukkit = Set.copyOf(commands.dispatcher.names());
    }

    /** The game makes its commands anew before each server exists, and at each reload, on a worker's thread. */
    static Commands newCommands() {
        Commands commands = new Commands();
        CompletableFuture.runAsync(
                        () -> NeoForge.EVENT_BUS.post(new RegisterCommandsEvent(commands.dispatcher)),
                        work -> new Thread(work, "Worker-Main").start())
                .join();
        return commands;
    }

    /** He stands at 0, 0. */
    static void join(World world, UUID id) {
        ServerPlayer player = new ServerPlayer();
        player.uuid = id;
        player.name = Component.literal(NAMES.get(id));
        player.level = world.overworld;
        player.language = System.getProperty("client", "zh_cn");
        world.server.onlinePlayers.put(id, player);
    }

    /** Gives null for a line that is not one of these. */
    static String obey(World world, String verb, String who, String rest) {
        switch (verb) {
            case "join" -> join(world, id(who));
            case "leave" -> world.server.onlinePlayers.remove(id(who));
            case "player" -> change(world, online(world, who), String.valueOf(rest));
            case "pair", "confirm", "unpair" -> run(world, who, "maidlink " + verb + (rest == null ? "" : " " + rest));
            case "run" -> run(world, who, String.valueOf(rest).replaceFirst("^/", ""));
            default -> {
                return null;
            }
        }
        return "done";
    }

    /** What he is told is printed before the line's answer. */
    private static void run(World world, String who, String command) {
        CommandSourceStack source = new CommandSourceStack("console".equalsIgnoreCase(who) ? null : online(world, who));
        if (command.equals("reload") && source.hasPermission(2)) {
            world.server.commands = newCommands();
            world.server.commands.dispatcher.names().retainAll(knownToBukkit);
            source.sendSystemMessage(Component.literal("Reloading!"));
        } else if (world.server.commands.dispatcher.execute(command, source) == null) {
            source.sendSystemMessage(Component.literal("Unknown or incomplete command"));
        }
    }

    private static void change(World world, ServerPlayer player, String how) {
        switch (how) {
            case "op" -> player.permissionLevel = 2;
            case "spectator" -> player.spectator = true;
            case "dead" -> player.health = 0;
            case "nether" -> player.level = world.nether;
            case "flying" -> player.y = 200;
            default -> {
                if (!how.matches("[a-z]+_[a-z]+")) {
                    throw new IllegalArgumentException(
                            "a player can be op, spectator, dead, nether, flying, or a language");
                }
                player.language = how;
            }
        }
    }

    private static ServerPlayer online(World world, String name) {
        ServerPlayer player = world.server.onlinePlayers.get(id(name));
        if (player == null) {
            throw new IllegalArgumentException("he is not online");
        }
        return player;
    }

    private static UUID id(String name) {
        return NAMES.keySet().stream()
                .filter(id -> NAMES.get(id).equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the players are Steve and Alex"));
    }
}
