package maidlink.tools;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarFile;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Joins jars into one, whose bytes depend only on the files in them: sorted, with a fixed time, and not compressed,
 * since zlib's builds compress differently.
 *
 * <p>Arguments: {@code [--rename TABLE | --rename-stand-in TABLE] OUTPUT INPUT...}. To be renamed, the inputs and the
 * stubs must be on the class path. A stand-in has members of its own in Minecraft's classes, so it may lack rows.
 */
public final class WriteJar {
    private static final LocalDateTime TIME = LocalDateTime.of(2024, 8, 8, 0, 0);

    private WriteJar() {}

    public static void main(String[] arguments) throws IOException {
        boolean standIn = arguments[0].equals("--rename-stand-in");
        int output = standIn || arguments[0].equals("--rename") ? 2 : 0;
        // Readers of a jar's stream want the manifest first, and its capitals sort first.
        Map<String, byte[]> files = new TreeMap<>();
        for (String input : List.of(arguments).subList(output + 1, arguments.length)) {
            read(input, files);
        }
        if (!standIn) {
            files.put(JarFile.MANIFEST_NAME, "Manifest-Version: 1.0\r\n\r\n".getBytes(StandardCharsets.UTF_8));
        }
        if (output > 0) {
            Renamer renamer = new Renamer(Path.of(arguments[1]));
            files.replaceAll((name, bytes) -> name.matches("(maidlink|net/minecraft|com/github|com/mojang).*\\.class")
                    ? renamer.rename(bytes)
                    : bytes);
            if (!standIn) {
                renamer.requireExactTable();
            }
        }
        write(Path.of(arguments[output]), files);
    }

    private static void read(String input, Map<String, byte[]> files) throws IOException {
        try (ZipFile jar = new ZipFile(input)) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                files.put(entry.getName(), jar.getInputStream(entry).readAllBytes());
            }
        }
    }

    private static void write(Path output, Map<String, byte[]> files) throws IOException {
        Files.createDirectories(output.toAbsolutePath().normalize().getParent());
        try (ZipOutputStream jar = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(output)))) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                CRC32 sum = new CRC32();
                sum.update(file.getValue());
                ZipEntry entry = new ZipEntry(file.getKey());
                entry.setMethod(ZipEntry.STORED);
                entry.setSize(file.getValue().length);
                entry.setCrc(sum.getValue());
                entry.setTimeLocal(TIME);
                jar.putNextEntry(entry);
                jar.write(file.getValue());
            }
        }
    }
}
