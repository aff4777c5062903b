package maidlink.names;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import maidlink.text.Text;

/** One model pack, a folder or a zip. It finds the files that TLM's client takes names from, and reads no others. */
final class Pack {
    static final int MOST_FILE_MEBIBYTES = 2;
    static final int MOST_MEBIBYTES = 16;
    static final int MOST_FILES = 4096;
    private static final int MOST_TEXT_MEBIBYTES = 8;

    private static final String MODEL_LIST = "maid_model.json";
    /** In a folder the client takes a language file with any ending, such as Notepad's ".txt". */
    private static final Pattern WANTED =
            Pattern.compile("assets/[^/]+/(?:maid_model\\.json|lang/(\\w+)(?:\\.[^./]*)?)");

    private interface Source {
        InputStream open() throws IOException;
    }

    final Texts texts = newTexts();
    /** About the first file that could not be read, or null. Such a file costs only its own names. */
    String firstFault;

    private final Set<String> languages;
    private long bytes;
    private int files;

    private Pack(Set<String> languages) {
        this.languages = languages;
    }

    static Pack read(Path path, Set<String> languages) throws IOException {
        Pack pack = new Pack(languages);
        if (Files.isDirectory(path)) {
            pack.readFolder(path);
        } else {
            pack.readZip(path);
        }
        return pack;
    }

    private static Texts newTexts() {
        return new Texts(MOST_TEXT_MEBIBYTES, "of its own");
    }

    private void readFolder(Path root) throws IOException {
        for (Path namespace : list(root.resolve("assets"))) {
            String prefix = "assets/" + namespace.getFileName() + "/";
            readIfFile(prefix + MODEL_LIST, namespace.resolve(MODEL_LIST));
            for (Path file : list(namespace.resolve("lang"))) {
                readIfFile(prefix + "lang/" + file.getFileName(), file);
            }
        }
    }

    private List<Path> list(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> inside = Files.list(folder)) {
            List<Path> found = inside.limit(MOST_FILES + 1).sorted().toList();
            count(found.size());
            return found;
        }
    }

    private void count(int more) throws TooLarge {
        files += more;
        if (files > MOST_FILES) {
            throw new TooLarge(MOST_FILES, "namespaces and language files");
        }
    }

    /** Opening a named pipe would wait for ever. */
    private void readIfFile(String name, Path file) throws TooLarge {
        if (Files.isRegularFile(file)) {
            readIfWanted(name, () -> Files.newInputStream(file));
        }
    }

    private void readZip(Path path) throws IOException {
        ZipIndex.checkSize(path);
        // The names that matter are ASCII, and Latin-1 cannot fail on the others, which Windows writes in GBK.
        try (ZipFile zip = new ZipFile(path.toFile(), StandardCharsets.ISO_8859_1)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (WANTED.matcher(entry.getName()).matches()) {
                    count(1);
                    readIfWanted(entry.getName(), () -> zip.getInputStream(entry));
                }
            }
        }
    }

    private void readIfWanted(String name, Source source) throws TooLarge {
        Matcher wanted = WANTED.matcher(name);
        if (!wanted.matches() || wanted.group(1) != null && !languages.contains(wanted.group(1))) {
            return;
        }
        try {
            String text = text(name, source);
            Texts found = newTexts();
            if (wanted.group(1) == null) {
                PackFormats.readModelList(text, found);
            } else if (name.endsWith(".json")) {
                PackFormats.readJsonLanguage(text, wanted.group(1), found);
            } else {
                PackFormats.readLinesLanguage(text, wanted.group(1), found);
            }
            texts.addAll(found);
        } catch (TooLarge limit) {
            throw limit;
        } catch (IOException | RuntimeException error) {
            if (firstFault == null) {
                firstFault = name + " cannot be read (" + Text.describe(error) + ")";
            }
        }
    }

    /** Counts the bytes as they come, since a zip can lie about a file's size. */
    private String text(String name, Source source) throws IOException {
        int most = MOST_FILE_MEBIBYTES << 20;
        if (bytes > MOST_MEBIBYTES << 20) {
            throw new TooLarge(MOST_MEBIBYTES, "MiB of model lists and language files");
        }
        bytes += most; // A file that breaks off has cost an unknown part of this.
        try (InputStream in = source.open()) {
            byte[] data = in.readNBytes(most + 1);
            if (data.length > most) {
                throw new TooLarge(MOST_FILE_MEBIBYTES, "MiB in " + name);
            }
            bytes -= most - data.length;
            return new String(data, StandardCharsets.UTF_8);
        }
    }
}
