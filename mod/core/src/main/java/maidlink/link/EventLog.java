package maidlink.link;

import java.util.ArrayList;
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
 *
 * <p>What maids gather is added up in {@link Tally tallies}, which get numbers only while a link is up. They have room of
 * their own, so that they never push another event out.
 */
public final class EventLog {
    static final int MOST_BYTES = 8 * 1024 * 1024;
    static final int MOST_TALLY_BYTES = 2 * 1024 * 1024;
    static final int TALLIES_AT_ONCE = 256;
    /** Three texts of this length fit the 16 KiB that an event's data may have. */
    public static final int TEXT_LENGTH = 1200;

    private static final int MOST_GAINS = 4096;
    private static final int BYTES_BESIDE_TEXT = 600;
    private static final int BYTES_OF_UUID = 40;

    /** Only the wall clock can tell a later run how long ago an event was. */
    record Dated(MaidEvent event, long unixMs) {}

    private record Gatherer(UUID maid, UUID owner) {}

    private final String run = UUID.randomUUID().toString();
    private final TreeMap<Long, Dated> kept = new TreeMap<>();
    private final List<Tally> gains = new ArrayList<>();
    private final Map<Gatherer, Tally> tallies = new LinkedHashMap<>();
    /** So many of the kept events are tallies. */
    private int numberedTallies;

    private long tallyBytes;
    private boolean talliesReleased;
    private boolean tallyLost;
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
        while (kept.size() - numberedTallies > Limits.KEPT_EVENTS || bytes > MOST_BYTES) {
            dropOldest();
        }
        return last;
    }

    /** The adding up is left to the mod's own threads, of which one comes to save within seconds. */
    public synchronized void gathered(long happened, UUID maid, Identity who, Map<String, Integer> items) {
        gains.add(new Tally(happened, System.currentTimeMillis(), maid, who, items));
        changes++;
        if (gains.size() >= MOST_GAINS) {
            addUp();
        }
    }

    private void addUp() {
        gains.forEach(this::addUp);
        gains.clear();
    }

    /** Counts that find no room are lost, and a number is skipped so that the daemon sees that. */
    private void addUp(Tally gain) {
        Gatherer her = new Gatherer(gain.maid(), gain.who().owner());
        Tally before = tallies.get(her);
        Tally after = gain.after(before);
        long more = size(after) - (before == null ? 0 : size(before));
        if (tallyBytes + more <= MOST_TALLY_BYTES) {
            tallies.put(her, after);
            tallyBytes += more;
        } else if (!tallyLost) {
            tallyLost = true;
            last++;
        }
    }

    /** Call it now and then while a link is up. They wait on if the last ones have not been acknowledged. */
    public synchronized void releaseTallies() {
        talliesReleased = numberedTallies == 0;
    }

    private void numberTallies() {
        talliesReleased = false;
        addUp();
        for (var waiting = tallies.values().iterator(); waiting.hasNext() && numberedTallies < TALLIES_AT_ONCE; ) {
            Tally tally = waiting.next();
            waiting.remove();
            tallyBytes -= size(tally);
            for (Dated each : tally.events(last)) {
                kept.put(++last, each);
                numberedTallies++;
            }
        }
        tallyLost = false;
    }

    /** The first event after number {@code n}, or null. */
    public synchronized MaidEvent after(long n) {
        if (talliesReleased) {
            numberTallies();
        }
        Map.Entry<Long, Dated> next = kept.higherEntry(n);
        return next == null ? null : next.getValue().event();
    }

    /** What is to be saved. Tallies have the numbers that they would get next, so a world that is restored repeats none. */
    List<Dated> all() {
        List<Dated> all;
        List<Tally> waiting;
        long n;
        synchronized (this) {
            addUp();
            all = new ArrayList<>(kept.values());
            waiting = List.copyOf(tallies.values());
            n = last;
        }
        for (Tally tally : waiting) {
            List<Dated> events = tally.events(n);
            all.addAll(events);
            n += events.size();
        }
        return all;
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
        MaidEvent oldest = kept.pollFirstEntry().getValue().event();
        if (oldest.kind().equals(Tally.KIND)) {
            numberedTallies--;
        } else {
            bytes -= size(oldest);
        }
        changes++;
    }

    private static long size(MaidEvent event) {
        long size = size(event.who());
        for (Object value : event.data().values()) {
            size += value instanceof String text ? 2L * text.length() : 0;
        }
        return size;
    }

    private static long size(Tally tally) {
        long size = size(tally.who()) * (1 + tally.items().size() / Tally.ITEMS_AN_EVENT);
        for (String id : tally.items().keySet()) {
            size += 2L * id.length() + Long.BYTES;
        }
        return size;
    }

    private static long size(Identity who) {
        long characters = who.name().length();
        for (String alias : who.aliases()) {
            characters += alias.length();
        }
        return BYTES_BESIDE_TEXT
                + 2 * characters
                + BYTES_OF_UUID * who.earlier().size();
    }
}
