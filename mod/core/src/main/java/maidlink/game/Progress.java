package maidlink.game;

import maidlink.wire.Outcome;

/** A command that has started. The game thread asks it once in each step, and never waits for it. */
public interface Progress {
    /** How it ended, or null while it goes on. */
    Outcome poll();

    /** What is known of it if its deadline comes first. */
    default String unfinished() {
        return "It has started, and has not finished in time. It may still finish";
    }

    static Progress done(Outcome outcome) {
        return () -> outcome;
    }
}
