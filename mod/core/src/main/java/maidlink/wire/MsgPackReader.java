package maidlink.wire;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads msgpack without ext types. It never allocates by a length that the input only claims. */
public final class MsgPackReader {
    /** One byte can stand for an empty map, so the size of a message alone does not bound the memory. */
    static final int MOST_VALUES = 100_000;
    /** A command's arguments may be nested to the protocol's limit, inside the frame's own map. */
    static final int DEEPEST = Limits.DEPTH + 1;

    private final ByteBuffer in;
    private int values;

    private MsgPackReader(byte[] data) {
        in = ByteBuffer.wrap(data);
    }

    /** Gives null, Boolean, Long, BigInteger (above a long), Double, String, byte[], List or Map. */
    public static Object unpack(byte[] data) throws BadFrame {
        MsgPackReader reader = new MsgPackReader(data);
        Object value = reader.read(0);
        if (reader.in.hasRemaining()) {
            throw new BadFrame("frame has bytes after its end");
        }
        return value;
    }

    private Object read(int depth) throws BadFrame {
        if (depth > DEEPEST) {
            throw new BadFrame("frame is nested too deep");
        }
        if (++values > MOST_VALUES) {
            throw new BadFrame("frame has more than " + MOST_VALUES + " values");
        }
        int tag = (int) unsigned(1);
        if (tag < 0x80 || tag >= 0xe0) {
            return (long) (byte) tag;
        } else if (tag < 0x90) {
            return map(tag & 0x0f, depth);
        } else if (tag < 0xa0) {
            return list(tag & 0x0f, depth);
        } else if (tag < 0xc0) {
            return string(tag & 0x1f);
        }
        return switch (tag) {
            case 0xc0 -> null;
            case 0xc2, 0xc3 -> tag == 0xc3;
            case 0xc4, 0xc5, 0xc6 -> bytes(unsigned(1 << (tag - 0xc4)));
            case 0xca -> (double) Float.intBitsToFloat((int) unsigned(4));
            case 0xcb -> Double.longBitsToDouble(unsigned(8));
            case 0xcc, 0xcd, 0xce -> unsigned(1 << (tag - 0xcc));
            case 0xcf -> unsigned64();
            case 0xd0, 0xd1, 0xd2, 0xd3 -> signed(1 << (tag - 0xd0));
            case 0xd9, 0xda, 0xdb -> string(unsigned(1 << (tag - 0xd9)));
            case 0xdc, 0xdd -> list(unsigned(2 << (tag - 0xdc)), depth);
            case 0xde, 0xdf -> map(unsigned(2 << (tag - 0xde)), depth);
            default -> throw new BadFrame("frame holds an ext type or an unused tag");
        };
    }

    private Map<String, Object> map(long size, int depth) throws BadFrame {
        checkSize(size);
        Map<String, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < size; i++) {
            if (!(read(depth + 1) instanceof String key)) {
                throw new BadFrame("frame has a map key that is not a string");
            }
            map.put(key, read(depth + 1));
        }
        return map;
    }

    private List<Object> list(long size, int depth) throws BadFrame {
        checkSize(size);
        List<Object> list = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            list.add(read(depth + 1));
        }
        return list;
    }

    private static void checkSize(long size) throws BadFrame {
        if (size > Limits.ENTRIES) {
            throw new BadFrame("frame has a map or array of more than " + Limits.ENTRIES + " entries");
        }
    }

    private String string(long length) throws BadFrame {
        return new String(bytes(length), StandardCharsets.UTF_8);
    }

    private byte[] bytes(long length) throws BadFrame {
        need(length);
        byte[] bytes = new byte[(int) length];
        in.get(bytes);
        return bytes;
    }

    private Object unsigned64() throws BadFrame {
        long number = unsigned(8);
        return number < 0 ? new BigInteger(Long.toUnsignedString(number)) : Long.valueOf(number);
    }

    private long signed(int bytes) throws BadFrame {
        int unused = 64 - 8 * bytes;
        return unsigned(bytes) << unused >> unused;
    }

    private long unsigned(int bytes) throws BadFrame {
        need(bytes);
        long number = 0;
        for (int i = 0; i < bytes; i++) {
            number = number << 8 | in.get() & 0xff;
        }
        return number;
    }

    private void need(long bytes) throws BadFrame {
        if (bytes > in.remaining()) {
            throw new BadFrame("frame ends too early");
        }
    }
}
