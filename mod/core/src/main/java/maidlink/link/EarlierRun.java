package maidlink.link;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import maidlink.wire.Frames;

/** The events that an earlier run of the game left in the world's folder. Any thread may use it. */
final class EarlierRun {
    final Path file;
    final String run;
    /** Those of the file, unless it is lost. */
    final int bytes;

    private final EventFile saved;
    private final AtomicLong acknowledged = new AtomicLong();

    EarlierRun(Path file, String run, EventFile saved, int bytes) {
        this.file = file;
        this.run = run;
        this.saved = saved;
        this.bytes = bytes;
    }

    /**
     * Stands for a file whose events are gone. Its run has a name of its own, since the daemon may have had some of that
     * run's events, and would then take this one for a repeat.
     */
    static EarlierRun lost(Path file, String run) {
        Map<String, Object> event = Frames.lost(1);
        event.put("happened", System.currentTimeMillis());
        return new EarlierRun(file, run + "-lost", new EventFile("", List.of(event)), 0);
    }

    /** Under another name this is a copy of the world, and the original will tell of these events itself. */
    boolean isFor(String server) {
        return saved.server().isEmpty() || saved.server().equals(server);
    }

    /** Counts of what was gathered take no other event's room. */
    long eventsBesideTallies() {
        return saved.events().stream()
                .filter(event -> !Tally.KIND.equals(event.get("kind")))
                .count();
    }

    List<Map<String, Object>> unacknowledged() {
        long upTo = acknowledged.get();
        return saved.events().stream()
                .filter(event -> (Long) event.get("n") > upTo)
                .toList();
    }

    void acknowledge(long n) {
        acknowledged.accumulateAndGet(n, Math::max);
    }

    boolean isDelivered() {
        return acknowledged.get()
                >= (Long) saved.events().get(saved.events().size() - 1).get("n");
    }
}
