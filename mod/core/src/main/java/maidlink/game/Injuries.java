package maidlink.game;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.UUID;
import maidlink.wire.Limits;

/** Decides which blows are worth a {@code hurt} event. Only the game thread uses it. */
final class Injuries {
    static final int MOST_MAIDS = Limits.MAIDS;

    /** Those who have been reported, and have not been above half their health since. The oldest come first. */
    private final Set<UUID> reported = new LinkedHashSet<>();

    /** Her health is at its highest just before a blow, so looking then misses no recovery, and costs no polling. */
    void beforeBlow(UUID maid, float health, float maxHealth) {
        if (2 * health > maxHealth) {
            reported.remove(maid);
        }
    }

    /** A blow that kills is left to the {@code died} event. */
    boolean isNews(UUID maid, float health, float maxHealth) {
        if (!(health > 0 && 100 * health <= 35 * maxHealth && reported.add(maid))) {
            return false;
        }
        if (reported.size() > MOST_MAIDS) {
            reported.remove(reported.iterator().next());
        }
        return true;
    }
}
