package maidlink.wire;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import maidlink.text.Text;

/** The frames that the mod sends, as maps. {@link #encode} stamps one and makes it a message. */
public final class Frames {
    private Frames() {}

    public static byte[] encode(Map<String, Object> frame, long at) {
        frame.put("at", at);
        return MsgPackWriter.pack(frame);
    }

    public static Map<String, Object> hello(String mod, String run, String world) {
        List<String> features = List.of("events", "speech", "revivals", "pairing");
        return map("type", "hello", "mod", mod, "features", features, "run", run, "world", world);
    }

    public static Map<String, Object> stopping() {
        return map("type", "stopping");
    }

    /** There is one interval for each category. */
    public static Map<String, Object> catalog(Catalog catalog, int[] intervalsMs) {
        List<Object> categories = new ArrayList<>();
        for (Catalog.Category category : catalog.categories()) {
            Map<String, Object> fields =
                    map("id", category.id(), "summary", category.summary(), "prompt", category.prompt());
            fields.put("items", each(category.items(), item -> map("key", item.key(), "label", item.label())));
            fields.put("interval_ms", intervalsMs[categories.size()]);
            categories.add(fields);
        }
        Map<String, Object> frame = map("type", "catalog", "categories", categories);
        frame.put("tasks", each(catalog.tasks(), task -> map("id", task.id(), "summary", task.summary())));
        frame.put("tools", each(catalog.tools(), Frames::tool));
        return frame;
    }

    public static Map<String, Object> tool(Catalog.Tool tool) {
        return map("name", tool.name(), "summary", tool.summary(), "parameters", tool.parameters());
    }

    public static Map<String, Object> maid(Identity who, Map<String, String> values) {
        Map<String, Object> maid = map("name", who.name());
        maid.put("owner", Objects.toString(who.owner(), null)); // An untamed maid's nil is sent.
        maid.putAll(map("values", values, "owner_name", who.ownerName()));
        maid.putAll(otherNames(who));
        return maid;
    }

    /** What else she is known by. After a single revival, {@code was} says it all. */
    private static Map<String, Object> otherNames(Identity who) {
        List<Object> earlier = each(who.earlier(), UUID::toString);
        return map(
                "was", earlier.isEmpty() ? null : earlier.get(0),
                "earlier", earlier.size() > 1 ? earlier : null,
                "aliases", who.aliases().isEmpty() ? null : who.aliases());
    }

    public static Map<String, Object> snapshot(long seq, long tick, Map<String, ?> maids, boolean last) {
        return map("type", "snapshot", "seq", seq, "tick", tick, "maids", maids, "last", last);
    }

    public static Map<String, Object> delta(
            long seq, long tick, Map<String, ?> add, Map<String, ?> set, Map<String, ?> remove) {
        Map<String, Object> frame = map("type", "delta", "seq", seq, "tick", tick);
        frame.putAll(map("add", orNull(add), "set", orNull(set), "remove", orNull(remove)));
        return frame;
    }

    public static Map<String, Object> heartbeat(long seq, long tick) {
        return map("type", "heartbeat", "seq", seq, "tick", tick);
    }

    public static Map<String, Object> result(String id, Outcome outcome) {
        String text = Text.cut(outcome.text(), Limits.VALUE_LENGTH);
        return map("type", "result", "id", id, "code", outcome.code().name(), "text", text);
    }

    public static Map<String, Object> event(MaidEvent event) {
        Map<String, Object> frame =
                map("type", "event", "n", event.n(), "happened", event.happened(), "kind", event.kind());
        String owner = Objects.toString(event.who().owner(), null);
        frame.putAll(map("maid", event.maid().toString(), "name", event.who().name(), "owner", owner));
        frame.put("data", event.data());
        frame.putAll(otherNames(event.who())); // She may come and go between two scans, and then be in no delta.
        return frame;
    }

    /** Takes the number of a player's line that was not kept. */
    public static Map<String, Object> placeholder(long n) {
        return aboutNobody(n, "maidlink:placeholder");
    }

    /** Says that events were lost, and not how many. */
    public static Map<String, Object> lost(long n) {
        return aboutNobody(n, "maidlink:lost");
    }

    private static Map<String, Object> aboutNobody(long n, String kind) {
        return event(new MaidEvent(n, 0, kind, new UUID(0, 0), new Identity("", null, null), Map.of()));
    }

    /** An event of an earlier run. {@code happened} is on this run's clock, and so is usually negative. */
    public static Map<String, Object> earlierEvent(Map<String, Object> event, String run, long happened) {
        Map<String, Object> frame = new LinkedHashMap<>(event);
        frame.putAll(map("type", "earlier_event", "run", run, "happened", happened));
        return frame;
    }

    public static Map<String, Object> pair(UUID player, String playerName, String code, boolean confirmed) {
        Map<String, Object> frame = map("type", "pair", "player", player.toString());
        frame.put("player_name", Text.cut(playerName, Limits.WORD_LENGTH));
        frame.putAll(map("code", Text.cut(code, Limits.WORD_LENGTH), "confirmed", confirmed ? true : null));
        return frame;
    }

    public static Map<String, Object> unpair(UUID player) {
        return map("type", "unpair", "player", player.toString());
    }

    /** Takes names and values in turn, and leaves out each name whose value is null. */
    public static Map<String, Object> map(Object... namesAndValues) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            if (namesAndValues[i + 1] != null) {
                map.put((String) namesAndValues[i], namesAndValues[i + 1]);
            }
        }
        return map;
    }

    private static Map<String, ?> orNull(Map<String, ?> part) {
        return part.isEmpty() ? null : part;
    }

    private static <T> List<Object> each(List<T> things, Function<T, Object> toFields) {
        return things.stream().map(toFields).toList();
    }
}
