package maidlink.game;

import java.util.ArrayDeque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import maidlink.text.Faults;
import maidlink.wire.Frames;
import maidlink.wire.Limits;

/**
 * Finds what maids gather, and when a backpack is full or a tool breaks. The game posts no event for a harvest or a
 * break, so each maid's things are compared with the last look, with or without a link. Only the game thread uses it.
 *
 * <p>Whatever else changes her things is put between two looks, of which the second counts nothing.
 */
public final class Watch<M> {
    static final int LOOK_EVERY_STEPS = 40;
    static final long ROOM_FOR_MS = 60_000;
    /** Even at that pace, a thousand maids are looked at in less than half of a round. */
    static final int LOOKS_A_STEP = 64;

    /** A round waits so long for a step in which maids are read anyway, since they are then in the processor's caches. */
    private static final int MOST_WAIT_STEPS = 4;

    /** So many rounds pass her over while she eats. Drawing a bow looks the same, and may go on for ever. */
    private static final int MOST_PUT_OFF = 3;

    interface Listener<M> {
        void gathered(M maid, Map<String, Integer> items);

        void happened(String kind, M maid, Map<String, Object> data);
    }

    private final class Watched {
        final M maid;
        final Pockets pockets;
        final Holdings holdings = new Holdings();
        /** What has changed since the last look is not her work. */
        boolean excused = true;

        int putOff;
        boolean toldFull;
        long lastFullAt;

        Watched(M maid, Pockets pockets) {
            this.maid = maid;
            this.pockets = pockets;
        }
    }

    private final Game<M> game;
    private final Listener<M> listener;
    private final LongSupplier clockMs;
    private final Faults faults;
    /** By the object, since the game makes a new one whenever she is loaded. */
    private final Map<M, Watched> maids = new IdentityHashMap<>();

    private final ArrayDeque<Watched> round = new ArrayDeque<>();
    private final ArrayDeque<Watched> atNextStep = new ArrayDeque<>();
    private int sinceRound;

    Watch(Game<M> game, Listener<M> listener, LongSupplier clockMs, Faults faults) {
        this.game = game;
        this.listener = listener;
        this.clockMs = clockMs;
        this.faults = faults;
    }

    /** She has come into the world. What she brings is not gathered, and if she is full that is no news. */
    public void add(M maid, Pockets pockets) {
        if (!maids.containsKey(maid) && maids.size() < Limits.MAIDS) {
            Watched her = new Watched(maid, pockets);
            maids.put(maid, her);
            her.toldFull = look(her, false) == 0;
        }
    }

    /** Her screen has just opened or closed. */
    public void screenChanged(M maid) {
        Watched her = maids.get(maid);
        if (her != null) {
            look(her, true);
        }
    }

    /** Something other than her work is about to move her things, and will be done by the next step. */
    public void excuse(M maid) {
        Watched her = maids.get(maid);
        if (her != null) {
            look(her, false);
            her.excused = true;
            atNextStep.add(her);
        }
    }

    /** She is dying, and the game is about to take her things. */
    void remove(M maid) {
        Watched her = maids.remove(maid);
        if (her != null) {
            look(her, false);
            round.remove(her);
            atNextStep.remove(her);
        }
    }

    void endExcuses() {
        while (!atNextStep.isEmpty()) {
            look(atNextStep.remove(), false);
        }
    }

    /** Says whether a round has ended. {@code warm} is whether maids are about to be read. */
    boolean step(boolean warm) {
        endExcuses();
        if (++sinceRound >= LOOK_EVERY_STEPS + (warm ? 0 : MOST_WAIT_STEPS) && round.isEmpty()) {
            sinceRound = 0;
            round.addAll(maids.values());
        } else if (round.isEmpty()) {
            return false;
        }
        for (int i = 0; i < LOOKS_A_STEP && !round.isEmpty(); i++) {
            lookInTurn(round.remove());
        }
        return round.isEmpty();
    }

    /** The server is stopping. */
    void lookAtAll() {
        maids.values().forEach(her -> look(her, false));
    }

    private void lookInTurn(Watched her) {
        if (!game.isAlive(her.maid)) {
            maids.remove(her.maid); // The object that has left the world still has her things, for one last look.
        } else if (her.putOff < MOST_PUT_OFF
                && faults.orElse("Looking at a maid's hands", her.pockets::isUsingItem, false)) {
            her.putOff++;
            return;
        }
        her.putOff = 0;
        look(her, false);
    }

    /** Gives her free slots. If her screen is found open without warning, nobody can say who changed her things. */
    private int look(Watched her, boolean screenJustChanged) {
        try {
            boolean open = her.pockets.isScreenOpen();
            boolean counts = !her.excused && (screenJustChanged || !open);
            int free = her.pockets.read(her.holdings);
            Map<Object, Integer> gains = her.holdings.gains();
            List<Pockets.Tool> broken = her.pockets.broken();
            her.excused = open;
            noteRoom(her, free);
            if (counts && !(gains.isEmpty() && broken.isEmpty())) {
                tell(her, gains, broken, free);
            }
            return free;
        } catch (Throwable error) {
            her.holdings.gains(); // The next look starts afresh.
            her.excused = true;
            faults.report("Looking at a maid's things", error);
            return 0;
        }
    }

    private void noteRoom(Watched her, int free) {
        if (free == 0) {
            her.lastFullAt = clockMs.getAsLong();
        } else if (her.toldFull && clockMs.getAsLong() - her.lastFullAt >= ROOM_FOR_MS) {
            her.toldFull = false;
        }
    }

    private void tell(Watched her, Map<Object, Integer> gains, List<Pockets.Tool> broken, int free) {
        for (Pockets.Tool tool : broken) {
            listener.happened("tool_broke", her.maid, Frames.map("item", tool.id(), "item_name", tool.name()));
        }
        if (gains.isEmpty()) {
            return;
        }
        Map<String, Integer> items = new LinkedHashMap<>();
        gains.forEach((item, count) -> items.put(her.pockets.id(item), count));
        listener.gathered(her.maid, items);
        if (free == 0 && !her.toldFull) {
            her.toldFull = true;
            listener.happened("backpack_full", her.maid, Map.of());
        }
    }
}
