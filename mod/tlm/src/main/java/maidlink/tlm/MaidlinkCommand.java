package maidlink.tlm;

import com.mojang.brigadier.CommandDispatcher;
import com.mojang.brigadier.builder.LiteralArgumentBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import maidlink.command.Replies;
import maidlink.command.Status;
import maidlink.text.Faults;
import maidlink.tlm.Listeners.Running;
import net.minecraft.commands.CommandSourceStack;
import net.minecraft.network.chat.Component;
import net.minecraft.server.MinecraftServer;
import net.minecraft.server.level.ServerPlayer;

/** {@code /maidlink} and {@code /maidlink pair}. They are literals alone, so a client needs no mod for them. */
@Extra.Part(Extra.COMMAND)
final class MaidlinkCommand {
    /** The level that TLM's own commands ask for. */
    private static final int OPERATOR = 2;

    private final Supplier<Running> running;
    private final Faults faults;

    /** {@code running} gives null between servers. */
    MaidlinkCommand(Supplier<Running> running, Faults faults) {
        this.running = running;
        this.faults = faults;
    }

    /** Each {@code /reload} makes a new dispatcher, perhaps on another thread. */
    void surviveReloads() {
        CommandHooks.onNewDispatcher(this::register, faults);
    }

    /** The first server's dispatcher is made before the mod has checked its members. A second registration merges. */
    void registerOn(MinecraftServer server) {
        register(server.getCommands().getDispatcher());
    }

    private void register(CommandDispatcher<CommandSourceStack> dispatcher) {
        dispatcher.register(LiteralArgumentBuilder.<CommandSourceStack>literal("maidlink")
                .executes(context -> answer(context.getSource(), false))
                .then(LiteralArgumentBuilder.<CommandSourceStack>literal("pair")
                        .executes(context -> answer(context.getSource(), true))));
    }

    /** Gives 1 while the link is up, and otherwise 0, for a command block to test. */
    private int answer(CommandSourceStack source, boolean pair) {
        Running now = running.get();
        if (now == null || !now.session().isGameThread()) {
            return 0;
        }
        ServerPlayer player = source.getEntity() instanceof ServerPlayer caller ? caller : null;
        Replies replies = new Replies(player == null ? "en_us" : String.valueOf(player.getLanguage()));
        List<String> lines = faults.orElse(
                "The command /maidlink",
                () -> pair ? List.of(pair(now, player, replies)) : status(now, source, player, replies),
                List.of(replies.failed()));
        // Not sendSuccess, which can pass a reply on to the operators and the log.
        for (String line : lines) {
            if (player == null) {
                source.sendSystemMessage(Component.literal(line));
            } else {
                player.sendSystemMessage(Component.literal(line));
            }
        }
        return now.session().exchange() == null ? 0 : 1;
    }

    private static String pair(Running now, ServerPlayer player, Replies replies) {
        return player == null
                ? replies.pair(null, null, null)
                : replies.pair(
                        player.getUUID(),
                        player.getName().getString(),
                        now.session().exchange());
    }

    private static List<String> status(Running now, CommandSourceStack source, ServerPlayer player, Replies replies) {
        // In single player without cheats nobody is an operator, but the player is the one who can mend the link.
        boolean operator = source.hasPermission(OPERATOR) || !now.server().isDedicatedServer();
        Status status = now.session().status();
        List<String> lines = new ArrayList<>(List.of(replies.link(status, operator)));
        if (operator) {
            lines.addAll(replies.forOperator(status, Startup.resource("name.txt") + ", " + CommandHooks.versions()));
        }
        if (player != null) {
            List<Replies.Maid> his = now.maids().ownedBy(player.getUUID()).stream()
                    .map(maid -> new Replies.Maid(now.names().of(maid).shown(), Voice.isHers(maid)))
                    .toList();
            lines.addAll(replies.forPlayer(his));
        }
        return lines;
    }
}
