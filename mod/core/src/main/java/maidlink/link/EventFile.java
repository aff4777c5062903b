package maidlink.link;

import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32;
import maidlink.wire.BadFrame;
import maidlink.wire.Frames;
import maidlink.wire.Limits;
import maidlink.wire.MsgPackReader;
import maidlink.wire.MsgPackWriter;

/**
 * One run's unacknowledged events, as they are saved. {@code server} is the name under which the game was dialling, or
 * empty. Each event is its frame, with {@code happened} in Unix milliseconds.
 *
 * <p>The bytes are {@link #MAGIC}, then records, then a CRC-32 of all before it. A record is a length in four bytes, and
 * that much msgpack. The first record is the server's name, and each of the others is an event.
 */
record EventFile(String server, List<Map<String, Object>> events) {
    /** The log counts two bytes for a character, which may take three here. */
    static final int MOST_BYTES = 2 * (EventLog.MOST_BYTES + EventLog.MOST_TALLY_BYTES);

    /** The room for tallies holds fewer than a log's events, both before and after they are numbered. */
    static final int MOST_EVENTS = 3 * Limits.KEPT_EVENTS;

    static final byte[] MAGIC = "maidlink events 1\n".getBytes(StandardCharsets.US_ASCII);
    private static final int MOST_RECORD_BYTES = 64 * 1024;

    /**
     * A world is backed up and handed around, so a player's line is never written. A placeholder keeps its number, and
     * the daemon then sees no gap. None is needed after the last other event.
     */
    static EventFile of(String server, List<EventLog.Dated> log) {
        List<Map<String, Object>> events = new ArrayList<>();
        int needed = 0;
        for (EventLog.Dated each : log) {
            boolean isLine = each.event().kind().equals("chat");
            events.add(isLine ? Frames.placeholder(each.event().n()) : Frames.event(each.event()));
            events.get(events.size() - 1).put("happened", each.unixMs());
            needed = isLine ? needed : events.size();
        }
        return new EventFile(server, events.subList(0, needed));
    }

    byte[] encode() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes(MAGIC);
        writeRecord(out, server);
        events.forEach(event -> writeRecord(out, event));
        out.writeBytes(fourBytes(checksum(out.toByteArray(), out.size())));
        return out.toByteArray();
    }

    /** Empty if the bytes are damaged in any way. */
    static Optional<EventFile> decode(byte[] data) {
        int end = data.length - Integer.BYTES;
        if (end < MAGIC.length
                || data.length > MOST_BYTES
                || !Arrays.equals(data, 0, MAGIC.length, MAGIC, 0, MAGIC.length)
                || ByteBuffer.wrap(data).getInt(end) != checksum(data, end)) {
            return Optional.empty();
        }
        try {
            return Optional.of(read(ByteBuffer.wrap(data, MAGIC.length, end - MAGIC.length)));
        } catch (BadFrame | BufferUnderflowException | IllegalArgumentException damaged) {
            return Optional.empty();
        }
    }

    private static EventFile read(ByteBuffer in) throws BadFrame {
        if (!(readRecord(in) instanceof String server)) {
            throw new BadFrame("the first record is no name");
        }
        List<Map<String, Object>> events = new ArrayList<>();
        long last = 0;
        do {
            if (events.size() == MOST_EVENTS
                    || !(readRecord(in) instanceof Map<?, ?> fields
                            && fields.get("n") instanceof Long n
                            && n > last
                            && fields.get("happened") instanceof Long happened
                            && happened >= 0)) {
                throw new BadFrame("a record is not the next event");
            }
            Map<String, Object> event = new LinkedHashMap<>();
            fields.forEach((name, value) -> event.put((String) name, value));
            MsgPackWriter.pack(event); // It throws now for a value that could not be sent later.
            events.add(event);
            last = n;
        } while (in.hasRemaining());
        return new EventFile(server, events);
    }

    private static void writeRecord(ByteArrayOutputStream out, Object value) {
        byte[] packed = MsgPackWriter.pack(value);
        out.writeBytes(fourBytes(packed.length));
        out.writeBytes(packed);
    }

    private static Object readRecord(ByteBuffer in) throws BadFrame {
        int length = in.getInt();
        if (length < 0 || length > Math.min(MOST_RECORD_BYTES, in.remaining())) {
            throw new BadFrame("a record has a wrong length");
        }
        byte[] packed = new byte[length];
        in.get(packed);
        return MsgPackReader.unpack(packed);
    }

    private static byte[] fourBytes(int number) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
    }

    static int checksum(byte[] data, int length) {
        CRC32 crc = new CRC32();
        crc.update(data, 0, length);
        return (int) crc.getValue();
    }
}
