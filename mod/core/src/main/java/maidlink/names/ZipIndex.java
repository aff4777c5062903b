package maidlink.names;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;

/**
 * {@link java.util.zip.ZipFile} takes as much memory as the end of a zip claims that its index needs, before anything
 * can be asked of it. So the claim is checked first.
 */
final class ZipIndex {
    static final int MOST_ENTRIES = 50_000;
    static final int MOST_MEBIBYTES = 8;

    // The records of the zip format: their signatures and lengths.
    private static final int END = 0x06054b50;
    private static final int END_BYTES = 22;
    private static final int LOCATOR_64 = 0x07064b50;
    private static final int LOCATOR_64_BYTES = 20;
    private static final int END_64 = 0x06064b50;
    private static final int END_64_BYTES = 56;
    /** Up to 64 KiB of comment follow the end record, and the JDK searches a little further back than that. */
    private static final int TAIL_BYTES = 66 * 1024;

    private ZipIndex() {}

    /** Checks all that looks like an end record, whichever of them the JDK will believe. */
    static void checkSize(Path zip) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(zip.toFile(), "r")) {
            int length = (int) Math.min(file.length(), TAIL_BYTES);
            ByteBuffer tail = read(file, file.length() - length, length);
            for (int at = 0; at <= length - END_BYTES; at++) {
                if (tail.getInt(at) == END) {
                    ByteBuffer wide = end64(file, tail, at - LOCATOR_64_BYTES);
                    // A field of all ones leaves the answer to the 64-bit record. Any other overrules that record.
                    short entries = tail.getShort(at + 10);
                    int bytes = tail.getInt(at + 12);
                    check(
                            entries == -1 && wide != null ? wide.getLong(32) : Short.toUnsignedLong(entries),
                            bytes == -1 && wide != null ? wide.getLong(40) : Integer.toUnsignedLong(bytes));
                }
            }
        }
    }

    private static ByteBuffer end64(RandomAccessFile file, ByteBuffer tail, int locator) throws IOException {
        if (locator < 0 || tail.getInt(locator) != LOCATOR_64) {
            return null;
        }
        long at = tail.getLong(locator + 8);
        ByteBuffer record = at < 0 || at > file.length() - END_64_BYTES ? null : read(file, at, END_64_BYTES);
        return record != null && record.getInt(0) == END_64 ? record : null;
    }

    private static void check(long entries, long bytes) throws TooLarge {
        if (entries < 0 || entries > MOST_ENTRIES) {
            throw new TooLarge(MOST_ENTRIES, "entries");
        } else if (bytes < 0 || bytes > MOST_MEBIBYTES << 20) {
            throw new TooLarge(MOST_MEBIBYTES, "MiB in its list of entries");
        }
    }

    private static ByteBuffer read(RandomAccessFile file, long at, int length) throws IOException {
        byte[] data = new byte[length];
        file.seek(at);
        file.readFully(data);
        return ByteBuffer.wrap(data).order(ByteOrder.LITTLE_ENDIAN);
    }
}
