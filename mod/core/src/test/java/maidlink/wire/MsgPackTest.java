package maidlink.wire;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.msgpack.core.MessageBufferPacker;
import org.msgpack.core.MessagePack;
import org.msgpack.core.MessageUnpacker;
import org.msgpack.value.Value;

/** Holds the hand-written msgpack to msgpack-core, on seeded values and on damaged ones. */
class MsgPackTest {
    private static final int ROUNDS = Integer.getInteger("rounds", 5000);
    private static final int[] SIZES = {0, 1, 2, 3, 15, 16, 17, 31, 32, 255, 256};

    private static Object value(Random random, int depth) {
        int size = SIZES[random.nextInt(depth == 0 ? SIZES.length : 4)];
        return switch (random.nextInt(depth < 3 ? 8 : 6)) {
            case 0 -> null;
            case 1 -> random.nextBoolean();
            case 2 -> random.nextLong() >> random.nextInt(64);
            case 3 -> ((random.nextBoolean() ? 1L : -1L) << random.nextInt(64)) + random.nextInt(-1, 2);
            case 4 -> Double.longBitsToDouble(random.nextLong());
            case 5 -> text(random, SIZES[random.nextInt(SIZES.length)]);
            case 6 ->
                Stream.generate(() -> value(random, depth + 1)).limit(size).toList();
            default -> {
                Map<String, Object> map = new LinkedHashMap<>();
                while (map.size() < size) {
                    map.put(text(random, 3), value(random, depth + 1));
                }
                yield map;
            }
        };
    }

    private static String text(Random random, int length) {
        int[] firsts = random.nextBoolean() ? new int[] {0x20} : new int[] {0, 0xa7, 0x4e00, 0x1f375};
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < length; i++) {
            text.appendCodePoint(firsts[random.nextInt(firsts.length)] + random.nextInt(90));
        }
        return text.toString();
    }

    private static byte[] reference(Object value) throws IOException {
        try (MessageBufferPacker packer = MessagePack.newDefaultBufferPacker()) {
            if (value instanceof Map<?, ?> map) {
                packer.packMapHeader(map.size());
                for (Map.Entry<?, ?> entry : map.entrySet()) {
                    packer.writePayload(reference(entry.getKey())).writePayload(reference(entry.getValue()));
                }
            } else if (value instanceof List<?> list) {
                packer.packArrayHeader(list.size());
                for (Object entry : list) {
                    packer.writePayload(reference(entry));
                }
            } else if (value instanceof String text) {
                byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
                packer.packRawStringHeader(bytes.length).writePayload(bytes);
            } else if (value instanceof Long number) {
                packer.packLong(number);
            } else if (value instanceof Double number) {
                packer.packDouble(number);
            } else if (value instanceof Boolean truth) {
                packer.packBoolean(truth);
            } else {
                packer.packNil();
            }
            return packer.toByteArray();
        }
    }

    private static boolean same(Value theirs, Object ours) {
        return switch (theirs.getValueType()) {
            case NIL -> ours == null;
            case BOOLEAN -> ours.equals(theirs.asBooleanValue().getBoolean());
            case INTEGER -> !(ours instanceof String) && ours.toString().equals(theirs.toString());
            case FLOAT -> ours.equals(theirs.asFloatValue().toDouble());
            case STRING -> ours.equals(utf8(theirs));
            case BINARY -> Arrays.equals((byte[]) ours, theirs.asBinaryValue().asByteArray());
            case ARRAY ->
                ours instanceof List<?> list
                        && list.size() == theirs.asArrayValue().size()
                        && IntStream.range(0, list.size())
                                .allMatch(i -> same(theirs.asArrayValue().get(i), list.get(i)));
            case MAP -> {
                Map<String, Value> last = new HashMap<>();
                theirs.asMapValue().entrySet().forEach(entry -> last.put(utf8(entry.getKey()), entry.getValue()));
                yield ours instanceof Map<?, ?> map
                        && map.keySet().equals(last.keySet())
                        && last.keySet().stream().allMatch(key -> same(last.get(key), map.get(key)));
            }
            case EXTENSION -> false;
        };
    }

    private static String utf8(Value text) {
        return new String(text.asStringValue().asByteArray(), StandardCharsets.UTF_8);
    }

    private static Object unpack(String hex) throws BadFrame {
        return MsgPackReader.unpack(HexFormat.of().parseHex(hex));
    }

    @Test
    void writesAndReadsAsTheReferenceDoes() throws Exception {
        List<Object> values =
                new ArrayList<>(List.of("x".repeat(65_535), "x".repeat(65_536), Collections.nCopies(20_000, 1L)));
        Random random = new Random(1);
        while (values.size() < ROUNDS) {
            values.add(value(random, 0));
        }
        for (Object value : values) {
            assertArrayEquals(reference(value), MsgPackWriter.pack(value));
            assertEquals(value, MsgPackReader.unpack(reference(value)));
        }
    }

    @Test
    void damagedInputIsRefusedOrReadAsTheReferenceReadsIt() throws IOException {
        Random random = new Random(2);
        int read = 0;
        for (int round = 0; round < 4 * ROUNDS; round++) {
            Object args = value(random, 1);
            byte[] data = MsgPackWriter.pack(
                    random.nextBoolean()
                            ? args
                            : Frames.map(
                                    "type",
                                    "command",
                                    "id",
                                    "1",
                                    "maid",
                                    "m",
                                    "tool",
                                    "t",
                                    "args",
                                    args,
                                    "deadline",
                                    5));
            for (int blows = random.nextInt(1, 4); blows > 0; blows--) {
                data[random.nextInt(data.length)] =
                        (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(0xc0, 0xe0));
            }
            if (random.nextInt(4) == 0) {
                data = Arrays.copyOf(data, random.nextInt(data.length + 9));
            }
            try (MessageUnpacker reference = MessagePack.newDefaultUnpacker(data)) {
                Object ours = MsgPackReader.unpack(data);
                assertTrue(
                        same(reference.unpackValue(), ours) && !reference.hasNext(),
                        HexFormat.of().formatHex(data));
                read++;
                FromDaemon.decode(data);
            } catch (BadFrame refused) {
                // Any other exception fails the test.
            }
        }
        assertTrue(read > ROUNDS / 2, "too few inputs got past the reader");
    }

    @Test
    void readsTheFormsThatItNeverWrites() throws BadFrame {
        assertEquals(1.5, unpack("ca3fc00000"));
        assertEquals(new BigInteger("18446744073709551615"), unpack("cfffffffffffffffff"));
        assertEquals(0L, unpack("cf0000000000000000"));
        assertEquals(Map.of("a", List.of(1L)), unpack("df00000001db0000000161dd0000000101"));
        for (String binary : List.of("c40107", "c5000107", "c60000000107")) {
            assertArrayEquals(new byte[] {7}, (byte[]) unpack(binary));
        }
        assertEquals(Map.of("a", 1L), unpack("de0001a16101"));
        assertEquals("\ufffd", unpack("a1ff"));
    }

    @Test
    void boundsDepthAndMemory() throws BadFrame {
        assertNotNull(unpack("91".repeat(MsgPackReader.DEEPEST) + "01"));
        assertThrows(BadFrame.class, () -> unpack("91".repeat(MsgPackReader.DEEPEST + 1) + "01"));
        assertThrows(BadFrame.class, () -> unpack("81a0".repeat(1_000_000)));
        assertThrows(BadFrame.class, () -> unpack("dc4e21" + "01".repeat(20_001)));
        assertThrows(BadFrame.class, () -> unpack("de4e21" + "a001".repeat(20_001)));
        assertThrows(BadFrame.class, () -> unpack("96" + ("dc4e20" + "80".repeat(20_000)).repeat(6)));
        assertThrows(BadFrame.class, () -> unpack("81".repeat(1_000_000)));
        assertThrows(IllegalArgumentException.class, () -> MsgPackWriter.pack(new Object()));
    }
}
