package maidlink.link;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import maidlink.text.Text;
import maidlink.wire.Identity;
import maidlink.wire.Limits;
import maidlink.wire.MaidEvent;

/**
 * The events that the daemon has not acknowledged. It outlives the connections. The game thread records, and the
 * mod's threads read; none encodes or waits while it holds the lock.
 */
public final class EventLog {
    static final int MOST_BYTES = 8 * 1024 * 1024;
    /** Three texts of this length fit the 16 KiB that an event's data may have. */
    public static final int TEXT_LENGTH = 1200;

    private static final int BYTES_BESIDE_TEXT = 600;
    private static final int BYTES_OF_UUID = 40;

    /** Only the wall clock can tell a later run how long ago an event was. */
    record Dated(MaidEvent event, long unixMs) {}

    private final String run = UUID.randomUUID().toString();
    private final TreeMap<Long, Dated> kept = new TreeMap<>();
    private long last;
    private long bytes;
    private long changes;

    public String run() {
        return run;
    }

    /** Gives the event's number. When the log is full the oldest is lost, and the daemon sees the jump. */
    public synchronized long record(long happened, String kind, UUID maid, Identity who, Map<String, Object> data) {
        Map<String, Object> cut = new LinkedHashMap<>(data);
        cut.replaceAll((name, value) -> value instanceof String text ? Text.cut(text, TEXT_LENGTH) : value);
        MaidEvent event = new MaidEvent(++last, happened, kind, maid, who.fitted(), cut);
        kept.put(last, new Dated(event, System.currentTimeMillis()));
        changes++;
        bytes += size(event);
        while (kept.size() > Limits.KEPT_EVENTS || bytes > MOST_BYTES) {
            dropOldest();
        }
        return last;
    }

    /** The first event after number {@code n}, or null. */
    public synchronized MaidEvent after(long n) {
        Map.Entry<Long, Dated> next = kept.higherEntry(n);
        return next == null ? null : next.getValue().event();
    }

    synchronized List<Dated> all() {
        return List.copyOf(kept.values());
    }

    /** It grows whenever an event comes or goes. */
    synchronized long changes() {
        return changes;
    }

    public synchronized void acknowledge(long n) {
        while (!kept.isEmpty() && kept.firstKey() <= n) {
            dropOldest();
        }
    }

    private void dropOldest() {
        bytes -= size(kept.pollFirstEntry().getValue().event());
        changes++;
    }

    private static long size(MaidEvent event) {
        long characters = event.who().name().length();
        for (String alias : event.who().aliases()) {
            characters += alias.length();
        }
        for (Object value : event.data().values()) {
            characters += value instanceof String text ? text.length() : 0;
        }
        return BYTES_BESIDE_TEXT
                + 2 * characters
                + BYTES_OF_UUID * event.who().earlier().size();
    }
}
