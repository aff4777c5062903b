package maidlink.game;

import java.util.Map;
import java.util.UUID;
import maidlink.wire.Identity;

/** What the sampler knows of one loaded maid. Only the game thread uses it. */
final class Tracked<M> {
    final UUID id;
    final long arrivedStep;
    /** For each rotation, the step at which she was last read. */
    final long[] readAt;
    /** The same, in the clock's milliseconds. */
    final long[] readAtMs;

    /** The game may replace her object and keep her UUID. */
    M maid;

    long seenAt;
    boolean gone;
    /** How many rotations have not yet read her. */
    int unread;

    Identity who;
    boolean announced;
    /** For each item whose getter failed on her, the step from which it is tried again. Null if none has failed. */
    Map<String, Long> retryAt;

    Tracked(UUID id, long step, int rotations) {
        this.id = id;
        arrivedStep = step;
        readAt = new long[rotations];
        readAtMs = new long[rotations];
        unread = rotations;
    }
}
