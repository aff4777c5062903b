package maidlink.wire;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/**
 * Writes the part of msgpack that JSON can hold, always in the shortest form. It is written by hand because the jar
 * bundles no library.
 */
public final class MsgPackWriter {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream(256);

    private MsgPackWriter() {}

    /** Takes null, booleans, numbers, strings, and lists and maps of those. */
    public static byte[] pack(Object value) {
        MsgPackWriter writer = new MsgPackWriter();
        writer.write(value);
        return writer.out.toByteArray();
    }

    private void write(Object value) {
        if (value == null) {
            out.write(0xc0);
        } else if (value instanceof String text) {
            string(text);
        } else if (value instanceof Boolean truth) {
            out.write(truth ? 0xc3 : 0xc2);
        } else if (value instanceof Long || value instanceof Integer) {
            integer(((Number) value).longValue());
        } else if (value instanceof Double number) {
            tagged(0xcb, Double.doubleToRawLongBits(number), 8);
        } else if (value instanceof Map<?, ?> map) {
            header(map.size(), 0x80, 0xde);
            map.forEach((key, entry) -> {
                string((String) key);
                write(entry);
            });
        } else if (value instanceof List<?> list) {
            header(list.size(), 0x90, 0xdc);
            list.forEach(this::write);
        } else {
            throw new IllegalArgumentException(
                    "msgpack cannot hold a " + value.getClass().getName());
        }
    }

    private void string(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        if (bytes.length < 32) {
            out.write(0xa0 | bytes.length);
        } else if (bytes.length <= 0xff) {
            tagged(0xd9, bytes.length, 1);
        } else {
            wideHeader(bytes.length, 0xda);
        }
        out.writeBytes(bytes);
    }

    private void integer(long number) {
        if (number >= -32 && number < 128) {
            out.write((int) number);
            return;
        }
        // The four tags of each sign stand for 1, 2, 4 and 8 bytes. A negative number needs a bit for its sign.
        int bits = number < 0 ? 65 - Long.numberOfLeadingZeros(~number) : 64 - Long.numberOfLeadingZeros(number);
        int step = 0;
        while (8 << step < bits) {
            step++;
        }
        tagged((number < 0 ? 0xd0 : 0xcc) + step, number, 1 << step);
    }

    private void header(int size, int shortTag, int wideTag) {
        if (size < 16) {
            out.write(shortTag | size);
        } else {
            wideHeader(size, wideTag);
        }
    }

    private void wideHeader(int size, int tag) {
        if (size <= 0xffff) {
            tagged(tag, size, 2);
        } else {
            tagged(tag + 1, size, 4);
        }
    }

    private void tagged(int tag, long number, int bytes) {
        out.write(tag);
        for (int shift = 8 * (bytes - 1); shift >= 0; shift -= 8) {
            out.write((int) (number >> shift));
        }
    }
}
