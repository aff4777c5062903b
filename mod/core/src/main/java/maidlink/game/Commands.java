package maidlink.game;

import java.util.ArrayDeque;
import java.util.UUID;
import java.util.function.LongSupplier;
import maidlink.link.Exchange;
import maidlink.link.Update;
import maidlink.text.Faults;
import maidlink.text.Text;
import maidlink.wire.Code;
import maidlink.wire.FromDaemon.Command;
import maidlink.wire.Limits;
import maidlink.wire.Outcome;

/** Starts the waiting commands on the game thread, in order, and answers each when it has ended. */
final class Commands<M> {
    static final Outcome NOT_LOADED = Outcome.rejected("That maid is not loaded");
    /** Somebody waits for a command, so a burst of them may take this many budgets. The rest wait for the next tick. */
    static final int BUDGETS = 5;

    /** An unfinished command is answered this long before its deadline, so that the answer is still waited for. */
    static final int ANSWER_EARLY_MS = 100;

    private record Started(Command command, UUID maid, Progress progress) {}

    private final Game<M> game;
    private final Speech<M> speech;
    private final Watch<M> watch;
    private final LongSupplier nanos;
    private final LongSupplier clockMs;
    private final Faults faults;
    private final ArrayDeque<Started> unfinished = new ArrayDeque<>();
    /** The connection that waits for the unfinished commands. */
    private Exchange asker;

    Commands(Game<M> game, Speech<M> speech, Watch<M> watch, LongSupplier nanos, LongSupplier clockMs, Faults faults) {
        this.game = game;
        this.speech = speech;
        this.watch = watch;
        this.nanos = nanos;
        this.clockMs = clockMs;
        this.faults = faults;
    }

    void run(Exchange exchange, Sampler<M> sampler, long began) {
        if (asker != exchange) {
            asker = exchange;
            unfinished.clear();
        }
        // Each answer reads its maid whole, so answers keep to the budget as starts do.
        for (int left = unfinished.size(); left > 0 && exchange.hasRoom(); left--) {
            follow(unfinished.remove(), sampler);
            if (isSpent(began)) {
                return;
            }
        }
        while (exchange.hasRoom()) {
            Command command = exchange.nextCommand();
            if (command == null) {
                return;
            }
            UUID id = uuid(command.maid());
            M maid = sampler.find(id);
            // The clock is read last, and for each command, because finding her or the one before may take long.
            if (clockMs.getAsLong() > command.deadline()) {
                sampler.answer(null, new Update.Answer(command.id(), new Outcome(Code.EXPIRED, null)));
            } else {
                follow(new Started(command, id, start(command, id, maid)), sampler);
            }
            if (isSpent(began)) {
                return;
            }
        }
    }

    private boolean isSpent(long began) {
        return nanos.getAsLong() - began >= BUDGETS * asker.budgetNanos();
    }

    private Progress start(Command command, UUID id, M maid) {
        try {
            return switch (command.tool()) {
                case Speech.SAY -> speech.say(id, maid, command.args(), clockMs.getAsLong());
                case Speech.DECLINE -> Progress.done(speech.decline(id, command.args(), clockMs.getAsLong()));
                default -> maid == null ? Progress.done(NOT_LOADED) : perform(maid, command);
            };
        } catch (Throwable error) {
            return Progress.done(failed(command, error));
        }
    }

    /** A switch of her task can take items out of a backpack that she wears, and she has not gathered those. */
    private Progress perform(M maid, Command command) {
        watch.excuse(maid);
        return game.perform(maid, command.tool(), command.args());
    }

    /** Answers it, or keeps it for the next step. */
    private void follow(Started started, Sampler<M> sampler) {
        Command command = started.command();
        Outcome outcome;
        try {
            outcome = started.progress().poll();
        } catch (Throwable error) {
            outcome = failed(command, error);
        }
        if (outcome == null) {
            if (clockMs.getAsLong() + ANSWER_EARLY_MS < command.deadline() && unfinished.size() < Limits.COMMANDS) {
                unfinished.add(started);
                return;
            }
            outcome = new Outcome(Code.UNKNOWN, started.progress().unfinished());
        }
        sampler.answer(started.maid(), new Update.Answer(command.id(), outcome));
    }

    /** It had started, so nobody can say that nothing changed. */
    private Outcome failed(Command command, Throwable error) {
        faults.report("The command " + Text.cut(command.tool(), 80), error);
        return new Outcome(Code.UNKNOWN, "The command failed after it started: " + Text.describe(error));
    }

    private static UUID uuid(String text) {
        try {
            return UUID.fromString(text);
        } catch (IllegalArgumentException notOne) {
            return null;
        }
    }
}
