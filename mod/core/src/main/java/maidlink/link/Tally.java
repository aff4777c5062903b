package maidlink.link;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import maidlink.text.Text;
import maidlink.wire.Identity;
import maidlink.wire.Limits;
import maidlink.wire.MaidEvent;

/** What one maid has gathered for one owner, while it has no number. Its times are those of her last gain. */
record Tally(long happened, long unixMs, UUID maid, Identity who, Map<String, Integer> items) {
    static final String KIND = "gathered";
    /** So many of the longest ids still fit an event's data. */
    static final int ITEMS_AN_EVENT = 48;

    /** With the counts of an earlier one, which may be null. */
    Tally after(Tally earlier) {
        Map<String, Integer> sums = new LinkedHashMap<>(earlier == null ? Map.of() : earlier.items);
        items.forEach((id, count) -> sums.merge(Text.cut(id, Limits.WORD_LENGTH), count, Tally::sum));
        return new Tally(happened, unixMs, maid, who.fitted(), sums);
    }

    private static int sum(int some, int more) {
        return (int) Math.min((long) some + more, Integer.MAX_VALUE);
    }

    /** Its events, with the numbers that follow {@code last}. */
    List<EventLog.Dated> events(long last) {
        List<EventLog.Dated> events = new ArrayList<>();
        Map<String, Integer> part = null;
        for (Map.Entry<String, Integer> item : items.entrySet()) {
            if (part == null || part.size() == ITEMS_AN_EVENT) {
                part = new LinkedHashMap<>();
                long n = last + events.size() + 1;
                events.add(
                        new EventLog.Dated(new MaidEvent(n, happened, KIND, maid, who, Map.of("items", part)), unixMs));
            }
            part.put(item.getKey(), item.getValue());
        }
        return events;
    }
}
