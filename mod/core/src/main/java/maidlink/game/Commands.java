package maidlink.game;

import java.util.UUID;
import java.util.function.LongSupplier;
import maidlink.link.Exchange;
import maidlink.link.Update;
import maidlink.text.Faults;
import maidlink.text.Text;
import maidlink.wire.Code;
import maidlink.wire.FromDaemon.Command;
import maidlink.wire.Outcome;

/** Runs the waiting commands on the game thread, in order. */
final class Commands<M> {
    static final Outcome NOT_LOADED = Outcome.rejected("That maid is not loaded");
    /** Somebody waits for a command, so a burst of them may take this many budgets. The rest wait for the next tick. */
    static final int BUDGETS = 5;

    private final Game<M> game;
    private final Speech<M> speech;
    private final LongSupplier nanos;
    private final LongSupplier clockMs;
    private final Faults faults;

    Commands(Game<M> game, Speech<M> speech, LongSupplier nanos, LongSupplier clockMs, Faults faults) {
        this.game = game;
        this.speech = speech;
        this.nanos = nanos;
        this.clockMs = clockMs;
        this.faults = faults;
    }

    void run(Exchange exchange, Sampler<M> sampler, long began) {
        while (exchange.hasRoom()) {
            Command command = exchange.nextCommand();
            if (command == null) {
                return;
            }
            UUID id = uuid(command.maid());
            M maid = sampler.find(id);
            // The clock is read last, and for each command, because finding her or the one before may take long.
            boolean late = clockMs.getAsLong() > command.deadline();
            Outcome outcome = late ? new Outcome(Code.EXPIRED, null) : perform(command, id, maid);
            sampler.answer(late ? null : id, new Update.Answer(command.id(), outcome));
            if (nanos.getAsLong() - began >= BUDGETS * exchange.budgetNanos()) {
                return;
            }
        }
    }

    private Outcome perform(Command command, UUID id, M maid) {
        try {
            return switch (command.tool()) {
                case Speech.SAY -> speech.say(id, maid, command.args(), clockMs.getAsLong());
                case Speech.DECLINE -> speech.decline(id, command.args(), clockMs.getAsLong());
                default -> maid == null ? NOT_LOADED : game.perform(maid, command.tool(), command.args());
            };
        } catch (Throwable error) { // It had started, so nobody can say that nothing changed.
            faults.report("The command " + Text.cut(command.tool(), 80), error);
            return new Outcome(Code.UNKNOWN, "The command failed after it started: " + Text.describe(error));
        }
    }

    private static UUID uuid(String text) {
        try {
            return UUID.fromString(text);
        } catch (IllegalArgumentException notOne) {
            return null;
        }
    }
}
