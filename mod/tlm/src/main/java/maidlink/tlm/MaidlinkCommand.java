package maidlink.tlm;

import com.mojang.brigadier.CommandDispatcher;
import com.mojang.brigadier.arguments.StringArgumentType;
import com.mojang.brigadier.builder.LiteralArgumentBuilder;
import com.mojang.brigadier.builder.RequiredArgumentBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import maidlink.command.Pairing;
import maidlink.command.Replies;
import maidlink.command.Status;
import maidlink.text.Faults;
import maidlink.tlm.Listeners.Running;
import net.minecraft.commands.CommandSourceStack;
import net.minecraft.network.chat.Component;
import net.minecraft.server.level.ServerPlayer;

/** {@code /maidlink}. Its arguments are of the game's own types, so a client needs no mod for it. */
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

    /** The game makes a new dispatcher before each server and at each {@code /reload}, perhaps on another thread. */
    void register(CommandDispatcher<CommandSourceStack> dispatcher) {
        dispatcher.register(word("maidlink", "")
                .then(word("pair", "pair").then(rest("code", "pair ")))
                .then(word("confirm", "confirm"))
                .then(word("unpair", "unpair"))
                // The game would refuse pair123456, or a Chinese keyboard's wide space, with no hint.
                .then(rest("code", "")));
    }

    private LiteralArgumentBuilder<CommandSourceStack> word(String word, String typed) {
        return LiteralArgumentBuilder.<CommandSourceStack>literal(word)
                .executes(context -> answer(context.getSource(), typed));
    }

    private RequiredArgumentBuilder<CommandSourceStack, String> rest(String name, String before) {
        return RequiredArgumentBuilder.<CommandSourceStack, String>argument(name, StringArgumentType.greedyString())
                .executes(context -> answer(context.getSource(), before + StringArgumentType.getString(context, name)));
    }

    /** Gives 1 while the link is up, and otherwise 0, for a command block to test. */
    private int answer(CommandSourceStack source, String typed) {
        Running now = running.get();
        if (now == null || !now.session().isGameThread()) {
            return 0;
        }
        ServerPlayer player = source.getEntity() instanceof ServerPlayer caller ? caller : null;
        Replies replies = new Replies(player == null ? "en_us" : String.valueOf(player.getLanguage()));
        // Not sendSuccess, which can pass a reply on to the operators and the log.
        Consumer<String> tell = player == null
                ? line -> source.sendSystemMessage(Component.literal(line))
                : line -> player.sendSystemMessage(Component.literal(line));
        try {
            if (typed.isBlank()) {
                status(now, source, player, replies).forEach(tell);
            } else if (player == null) {
                tell.accept(replies.notAPlayer());
            } else {
                Pairing.Player who =
                        new Pairing.Player(player.getUUID(), player.getName().getString(), replies, tell);
                now.session().pairing().typed(who, typed);
            }
        } catch (RuntimeException | LinkageError error) {
            faults.report("The command /maidlink", error);
            tell.accept(replies.failed());
        }
        return now.session().status().linked() ? 1 : 0;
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
