package maidlink.game;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import maidlink.link.EventLog;
import maidlink.link.Exchange;
import maidlink.text.Faults;
import maidlink.text.Text;
import maidlink.wire.Catalog;
import maidlink.wire.Frames;
import maidlink.wire.Identity;

/** All that the mod does on the game thread. It owns no thread, so tests can drive it with a clock of their own. */
public final class Engine<M> {
    static final double NORMAL_TICK_MS = 50;
    private static final long REHEARSAL_NANOS = 50_000_000;

    private record Death(long at, UUID maid, Identity who, Map<String, Object> data) {}

    private final Game<M> game;
    private final EventLog events;
    private final Supplier<Exchange> link;
    private final LongSupplier nanos;
    private final Faults faults;
    private final long origin;
    private final Injuries injuries = new Injuries();
    private final Speech<M> speech;
    private final Commands<M> commands;
    private final Watch<M> watch;
    /** The game makes a tombstone just after a death, or none, so deaths wait here until the next step or event. */
    private final List<Death> deaths = new ArrayList<>();

    private Exchange exchange;
    /** Null while there is no link. */
    private Sampler<M> sampler;

    private long lastStep;
    private double tickMs = NORMAL_TICK_MS;

    /** {@code link} gives the open connection's exchange, or null. */
    Engine(Game<M> game, EventLog events, Supplier<Exchange> link, LongSupplier nanos, Faults faults) {
        this.game = game;
        this.events = events;
        this.link = link;
        this.nanos = nanos;
        this.faults = faults;
        origin = lastStep = nanos.getAsLong();
        speech = new Speech<>(game, faults);
        Watch.Listener<M> recorder = new Watch.Listener<>() {
            @Override
            public void gathered(M maid, Map<String, Integer> items) {
                events.gathered(now(), game.id(maid), game.identity(maid), items);
            }

            @Override
            public void happened(String kind, M maid, Map<String, Object> data) {
                record(kind, maid, data);
            }
        };
        watch = new Watch<>(game, recorder, this::now, faults);
        commands = new Commands<>(game, speech, watch, nanos, this::now, faults);
    }

    public Watch<M> watch() {
        return watch;
    }

    public boolean isLinked() {
        return link.get() != null;
    }

    /** The clock of the frames' {@code at}. Any thread may read it. */
    long now() {
        return (nanos.getAsLong() - origin) / 1_000_000;
    }

    /**
     * Goes through a connection's first step for nobody, while the server is still starting. Java loads classes and links
     * lambdas at their first use, which would take most of a tick. Every category is skipped, so no getter is called.
     */
    void rehearse() {
        Set<String> all = game.content(null).catalog().categories().stream()
                .map(Catalog.Category::id)
                .collect(Collectors.toSet());
        Exchange nobody = new Exchange(REHEARSAL_NANOS, all, () -> {});
        Sampler<M> rehearsal = new Sampler<>(game, nobody, nanos, faults);
        commands.run(nobody, rehearsal, nanos.getAsLong());
        rehearsal.step(nanos.getAsLong(), tickMs);
    }

    void step(long began) {
        // A server that is slow for good widens the intervals. One stall does not: nothing changes during it.
        double gapMs = Math.min((began - lastStep) / 1e6, 2 * tickMs);
        tickMs = Math.max(NORMAL_TICK_MS, tickMs + (gapMs - tickMs) / 16);
        lastStep = began;

        recordDeaths();
        Exchange current = link.get();
        speech.review((began - origin) / 1_000_000, current != null);
        if (watch.step(sampler == null || sampler.isDue()) && current != null) {
            events.releaseTallies();
        }
        try {
            if (current != exchange) {
                exchange = current;
                sampler = null;
                sampler = current == null ? null : new Sampler<>(game, current, nanos, faults);
            } else if (sampler != null) {
                commands.run(exchange, sampler, began);
                watch.endExcuses();
            }
            if (sampler != null) {
                sampler.step(began, tickMs);
            }
        } catch (Throwable error) {
            // Without samples the daemon would take old state for live, so the connection must end.
            faults.report("Reading the game", error);
            sampler = null;
            current.close();
        }
    }

    /** Says that a maid may have come or gone. It does not touch the world. */
    public void expectChange() {
        if (sampler != null) {
            sampler.expectChange();
        }
    }

    public void beforeBlow(M maid, float health, float maxHealth) {
        injuries.beforeBlow(game.id(maid), health, maxHealth);
    }

    /** {@code by} may give null. */
    public void afterBlow(M maid, float health, float maxHealth, Supplier<String> by) {
        if (injuries.isNews(game.id(maid), health, maxHealth)) {
            record("hurt", maid, Frames.map("health", tidy(health), "max_health", tidy(maxHealth), "by", by.get()));
        }
    }

    /** All but the cause may be null. */
    public void died(M maid, String cause, String by, List<Integer> position, String dimension) {
        expectChange();
        watch.remove(maid);
        Map<String, Object> data = Frames.map("cause", cause, "by", by, "position", position, "dimension", dimension);
        deaths.add(new Death(now(), game.id(maid), game.identity(maid), data));
    }

    /** The game has put the things of a maid who has just died there. */
    public void buried(M maid, List<Integer> tombstone) {
        for (Death death : deaths) {
            if (death.maid().equals(game.id(maid))) {
                death.data().put("tombstone", tombstone);
            }
        }
    }

    /** The server is stopping. What the link cannot send any more is saved. */
    void finish() {
        recordDeaths();
        watch.lookAtAll();
        if (isLinked()) {
            events.releaseTallies();
        }
    }

    void recordDeaths() {
        if (!deaths.isEmpty()) {
            deaths.forEach(death -> events.record(death.at(), "died", death.maid(), death.who(), death.data()));
            deaths.clear();
        }
    }

    public void ownerJoined(M maid, UUID player, String playerName) {
        record("owner_joined", maid, Frames.map("player", player.toString(), "player_name", playerName));
    }

    /** Her owner has said something to her. */
    public void heard(M maid, String text, String language, Line<M> line) {
        Identity who = game.identity(maid);
        Map<String, Object> data =
                Frames.map("player", Objects.toString(who.owner(), null), "player_name", who.ownerName());
        data.put("text", Text.plain(Text.cut(text, EventLog.TEXT_LENGTH)));
        data.put("language", Text.plain(Text.cut(language, 16)));
        speech.heard(record("chat", maid, data), game.id(maid), who.name(), language, now(), line);
        speech.review(now(), isLinked());
    }

    private long record(String kind, M maid, Map<String, Object> data) {
        recordDeaths();
        return events.record(now(), kind, game.id(maid), game.identity(maid), data);
    }

    /** A float's 6.3 would be 6.300000190734863 as a double. */
    private static double tidy(float number) {
        return Math.round(number * 100.0) / 100.0;
    }
}
