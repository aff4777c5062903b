package maidlink.game;

import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import maidlink.wire.Identity;
import maidlink.wire.Outcome;

/**
 * What the core needs of a game, whose maids are of the type {@code M}. Each loader's glue implements it. Every method
 * is called on the game thread, and may throw.
 */
public interface Game<M> {
    /** Visits every maid who is loaded and alive. */
    void forEachMaid(Consumer<M> visit);

    UUID id(M maid);

    boolean isAlive(M maid);

    /** The protocol's word for why a maid is no longer visited, or {@code unknown}. */
    String whyGone(M maid);

    Identity identity(M maid);

    /** Reads the game's registers. The example, which labels may need, is null if no maid is loaded. */
    Content<M> content(M example);

    /** Whether {@link #content} should be read again. It is asked once a second, so it must be cheap. */
    boolean contentChanged();

    Progress perform(M maid, String tool, Map<String, Object> args);

    /** Makes her say something that answers no line. */
    Outcome say(M maid, String text);
}
