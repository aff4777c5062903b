package maidlink.link;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import maidlink.text.RecordingLog;
import maidlink.wire.BadFrame;
import maidlink.wire.Frames;
import maidlink.wire.Limits;
import maidlink.wire.MsgPackWriter;
import org.msgpack.core.MessagePack;
import org.msgpack.core.MessageUnpacker;
import org.msgpack.value.Value;

/** The daemon's side of one connection, as strict as the conformance test, with the mod's side behind it. */
public final class Mirror {
    public final Exchange exchange;
    public final List<Map<?, ?>> frames = new ArrayList<>();
    public final Map<Object, Map<Object, Object>> values = new HashMap<>();
    public final Map<Object, Map<?, ?>> maids = new HashMap<>();
    public final Map<Object, Object> left = new HashMap<>();
    public Map<?, ?> catalog;
    public int wakes;

    private final Connection connection;
    private final Map<Object, Object> chunks = new HashMap<>();
    private long seq;
    private boolean inSnapshot;

    public Mirror(EventLog events, long budgetNanos) {
        this(events, List.of(), budgetNanos);
    }

    Mirror(EventLog events, List<EarlierRun> earlier, long budgetNanos) {
        exchange = new Exchange(budgetNanos, Set.of(), () -> wakes++);
        connection = new Connection("test", "a world", exchange, events, earlier, new RecordingLog());
    }

    public void send(Object... namesAndValues) throws BadFrame {
        connection.receive(MsgPackWriter.pack(Frames.map(namesAndValues)));
    }

    /** The link thread runs, but the daemon reads nothing. */
    public void stall() {
        connection.collect();
    }

    /** Reads all that the mod has to say, and gives the types. */
    public List<String> read(long now) {
        List<String> types = new ArrayList<>();
        connection.collect();
        for (byte[] message = connection.next(7, now); message != null; message = connection.next(7, now)) {
            assertTrue(message.length <= Limits.MESSAGE_BYTES);
            Map<?, ?> frame = decode(message);
            assertEquals(now, frame.get("at"));
            frames.add(frame);
            types.add((String) frame.get("type"));
            apply(frame);
        }
        return types;
    }

    public List<Map<?, ?>> all(String type) {
        return frames.stream().filter(frame -> frame.get("type").equals(type)).toList();
    }

    public long interval(int category) {
        return (Long) ((Map<?, ?>) ((List<?>) catalog.get("categories")).get(category)).get("interval_ms");
    }

    /** The mod's own reader has a bound on values that a large frame of the mod's may pass. */
    static Map<?, ?> decode(byte[] message) {
        try (MessageUnpacker unpacker = MessagePack.newDefaultUnpacker(message)) {
            return (Map<?, ?>) plain(unpacker.unpackValue());
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static Object plain(Value value) {
        return switch (value.getValueType()) {
            case MAP -> {
                assertTrue(value.asMapValue().size() <= Limits.ENTRIES);
                Map<Object, Object> map = new LinkedHashMap<>();
                value.asMapValue().entrySet().forEach(entry -> map.put(plain(entry.getKey()), plain(entry.getValue())));
                yield map;
            }
            case ARRAY ->
                value.asArrayValue().list().stream().map(Mirror::plain).toList();
            case INTEGER -> value.asIntegerValue().asLong();
            case FLOAT -> value.asFloatValue().toDouble();
            case BOOLEAN -> value.asBooleanValue().getBoolean();
            case NIL -> null;
            default -> value.asStringValue().asString();
        };
    }

    private void apply(Map<?, ?> frame) {
        assertEquals(frames.size() == 1, frame.get("type").equals("hello"));
        switch ((String) frame.get("type")) {
            case "catalog" -> {
                catalog = frame;
                chunks.clear();
                inSnapshot = true;
            }
            case "snapshot" -> {
                assertTrue(inSnapshot);
                assertEquals(++seq, frame.get("seq"));
                chunks.putAll(part(frame, "maids"));
                inSnapshot = frame.get("last").equals(false);
                if (!inSnapshot) {
                    maids.clear();
                    values.clear();
                    chunks.forEach(this::add);
                }
            }
            case "delta" -> {
                assertTrue(catalog != null && !inSnapshot);
                assertEquals(++seq, frame.get("seq"));
                part(frame, "add").forEach(this::add);
                part(frame, "set").forEach((id, changes) -> {
                    values.get(id).putAll((Map<?, ?>) changes);
                    values.get(id).values().removeIf(Objects::isNull);
                });
                left.putAll(part(frame, "remove"));
                maids.keySet().removeAll(part(frame, "remove").keySet());
            }
            case "heartbeat" -> assertEquals(seq, frame.get("seq"));
            default -> {}
        }
    }

    private void add(Object id, Object maid) {
        maids.put(id, (Map<?, ?>) maid);
        values.put(id, new HashMap<>(part((Map<?, ?>) maid, "values")));
    }

    private static Map<?, ?> part(Map<?, ?> frame, String name) {
        return frame.containsKey(name) ? (Map<?, ?>) frame.get(name) : Map.of();
    }
}
