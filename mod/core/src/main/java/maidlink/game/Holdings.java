package maidlink.game;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What a maid has in each of her slots, at one look. An item is any object that the game keeps one of. The next look
 * writes over the last, so one that finds nothing new allocates nothing.
 */
public final class Holdings {
    private Object[] items = new Object[0];
    private int[] counts = new int[0];
    private int next;
    /** By how much each item's total has changed in this look. Null until a slot differs. */
    private Map<Object, Integer> changes;

    /** Notes her next slot. An empty one has no item, and the count 0. */
    public void slot(Object item, int count) {
        if (next == items.length) {
            items = Arrays.copyOf(items, next + 16);
            counts = Arrays.copyOf(counts, next + 16);
        }
        if (items[next] != item || counts[next] != count) {
            changes = changes == null ? new LinkedHashMap<>() : changes;
            changes.merge(items[next], -counts[next], Integer::sum);
            changes.merge(item, count, Integer::sum);
            items[next] = item;
            counts[next] = count;
        }
        next++;
    }

    /** Ends a look, and gives the items of which she has more than at the last. Moving one between slots gains nothing. */
    Map<Object, Integer> gains() {
        while (next < items.length) {
            slot(null, 0); // Her backpack may have become smaller.
        }
        Map<Object, Integer> gains = changes;
        changes = null;
        next = 0;
        if (gains == null) {
            return Map.of();
        }
        gains.values().removeIf(change -> change <= 0);
        return gains;
    }
}
