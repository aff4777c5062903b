package maidlink.link;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import maidlink.text.Text;
import maidlink.wire.Catalog;
import maidlink.wire.Frames;
import maidlink.wire.Identity;
import maidlink.wire.Limits;
import maidlink.wire.MsgPackWriter;

/**
 * The state of one connection: updates in, snapshots and deltas out. It does no I/O, and only the link thread uses it.
 * While nobody flushes, changes merge, so it never holds more than the state itself and the maids who have left.
 */
final class Publisher {
    /** Far under the limit of a message, so that the daemon never decodes for long at a stretch. */
    static final int CHUNK_BYTES = 256 * 1024;

    private static final int ROOM = Limits.MESSAGE_BYTES - 4096;

    private static final class Maid {
        Identity who; // Null until she may be published.
        final String[][] values;
        /** The keys that changed since the last flush, with their new values. */
        final Map<String, String> changes = new HashMap<>();

        Maid(int categories) {
            values = new String[categories][];
        }
    }

    private final Map<UUID, Maid> maids = new LinkedHashMap<>();
    private final Set<UUID> added = new LinkedHashSet<>();
    private final Map<UUID, Maid> changed = new LinkedHashMap<>();
    private final Map<String, String> removed = new LinkedHashMap<>();
    private Catalog catalog;
    private int[] intervalsMs;
    private boolean ready;
    private boolean snapshotDue;
    /** Whether the daemon has been sent everything but the pending changes, so that a delta can follow. */
    private boolean inStep;

    private long seq;

    /** False while the game thread is still reading the maids for a snapshot. */
    boolean isReady() {
        return ready;
    }

    void resync() {
        snapshotDue = true;
    }

    void apply(Update update) {
        if (update instanceof Update.Sample sample) {
            sample(sample);
        } else if (update instanceof Update.Identified identified) {
            identify(identified.maid(), identified.who());
        } else if (update instanceof Update.Left left) {
            leave(left.maid(), left.reason());
        } else if (update instanceof Update.Intervals intervals) {
            intervalsMs = intervals.intervalsMs();
            snapshotDue = true;
        } else if (update instanceof Update.NewCatalog fresh) {
            catalog = fresh.catalog();
            intervalsMs = fresh.intervalsMs();
            snapshotDue = true;
        } else if (update instanceof Update.Ready) {
            ready = true;
        }
    }

    private Maid maid(UUID id) {
        return maids.computeIfAbsent(id, absent -> new Maid(catalog.categories().size()));
    }

    private void sample(Update.Sample sample) {
        Maid maid = maid(sample.maid());
        String[] old = maid.values[sample.category()];
        String[] values = sample.values();
        List<Catalog.Item> items = catalog.categories().get(sample.category()).items();
        for (int i = 0; i < values.length; i++) {
            values[i] = Text.cut(values[i], Limits.VALUE_LENGTH);
            if (maid.who != null && !Objects.equals(old == null ? null : old[i], values[i])) {
                maid.changes.put(items.get(i).key(), values[i]);
                changed.put(sample.maid(), maid);
            }
        }
        maid.values[sample.category()] = values;
    }

    private void identify(UUID id, Identity given) {
        Identity who = given.fitted();
        Maid maid = maid(id);
        if (!who.equals(maid.who)) {
            maid.who = who;
            added.add(id);
            maid.changes.clear();
            changed.remove(id);
            removed.remove(id.toString());
        }
    }

    private void leave(UUID id, String reason) {
        Maid maid = maids.remove(id);
        if (maid == null || maid.who == null) {
            return;
        }
        // Her pending changes stay, as her last known state. If her `add` is pending, the daemon cannot take them.
        if (added.remove(id)) {
            changed.remove(id);
        }
        removed.put(id.toString(), reason);
        if (removed.size() > Limits.ENTRIES) {
            forgetChanges();
            inStep = false;
        }
    }

    /** The messages to send, in order: none, a delta, or a catalog and its snapshot. */
    List<byte[]> flush(long tick, long at) {
        List<byte[]> messages = new ArrayList<>();
        if (!ready) {
            return messages;
        }
        // A delta goes first even if a snapshot is due, since only a delta can say why a maid has left.
        if (inStep && !(added.isEmpty() && changed.isEmpty() && removed.isEmpty())) {
            delta(tick, at, messages);
        }
        if (snapshotDue || !inStep) {
            snapshot(tick, at, messages);
        }
        forgetChanges();
        snapshotDue = false;
        inStep = true;
        return messages;
    }

    /** A heartbeat says that the daemon has everything, so flush first. */
    byte[] heartbeat(long tick, long at) {
        return Frames.encode(Frames.heartbeat(seq, tick), at);
    }

    private void delta(long tick, long at, List<byte[]> messages) {
        Map<String, Object> add = new LinkedHashMap<>();
        Map<String, Object> set = new LinkedHashMap<>();
        added.forEach(id -> add.put(id.toString(), whole(maids.get(id))));
        changed.forEach((id, maid) -> set.put(id.toString(), maid.changes));
        set.keySet().removeAll(add.keySet());
        byte[] delta = Frames.encode(Frames.delta(seq + 1, tick, add, set, removed), at);
        inStep = delta.length <= Limits.MESSAGE_BYTES && set.size() <= Limits.ENTRIES;
        if (inStep) {
            seq++;
            messages.add(delta);
        }
    }

    private void forgetChanges() {
        changed.values().forEach(maid -> maid.changes.clear());
        changed.clear();
        added.clear();
        removed.clear();
    }

    private void snapshot(long tick, long at, List<byte[]> messages) {
        messages.add(Frames.encode(Frames.catalog(catalog, intervalsMs), at));
        Map<String, Object> chunk = new LinkedHashMap<>();
        int used = 0;
        for (Map.Entry<UUID, Maid> entry : maids.entrySet()) {
            if (entry.getValue().who == null) {
                continue;
            }
            Map<String, Object> maid = whole(entry.getValue());
            int size = MsgPackWriter.pack(maid).length;
            if (!chunk.isEmpty() && used + size > CHUNK_BYTES) {
                messages.add(Frames.encode(Frames.snapshot(++seq, tick, chunk, false), at));
                chunk.clear();
                used = 0;
            }
            chunk.put(entry.getKey().toString(), maid);
            used += size;
        }
        messages.add(Frames.encode(Frames.snapshot(++seq, tick, chunk, true), at));
    }

    private Map<String, Object> whole(Maid maid) {
        Map<String, String> values = new LinkedHashMap<>();
        for (int category = 0; category < maid.values.length; category++) {
            String[] sample = maid.values[category];
            List<Catalog.Item> items = catalog.categories().get(category).items();
            for (int i = 0; sample != null && i < sample.length; i++) {
                if (sample[i] != null) {
                    values.put(items.get(i).key(), sample[i]);
                }
            }
        }
        // Only a maid with very many long values can fill a message alone.
        for (int length = Limits.VALUE_LENGTH / 2; MsgPackWriter.pack(values).length > ROOM; length /= 2) {
            int limit = length;
            values.replaceAll((key, value) -> Text.cut(value, limit));
        }
        return Frames.maid(maid.who, values);
    }
}
