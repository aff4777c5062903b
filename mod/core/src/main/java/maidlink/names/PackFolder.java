package maidlink.names;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import maidlink.text.Log;
import maidlink.text.Text;

/** Reads every pack in TLM's folder, in the order of their names. A pack that fails costs only its own names. */
final class PackFolder {
    static final String NAME = "tlm_custom_pack";
    static final int MOST_PACKS = 2000;
    static final int MOST_WARNINGS = 20;
    private static final int MOST_TEXT_MEBIBYTES = 32;

    private PackFolder() {}

    static Texts read(Path folder, Set<String> languages, Log log) {
        Texts all = new Texts(MOST_TEXT_MEBIBYTES, "together with the packs before it");
        List<String> warnings = new ArrayList<>();
        for (Path path : packs(folder, warnings)) {
            if (Thread.currentThread().isInterrupted()) {
                return all; // The server is stopping.
            }
            String about = "The model pack " + path.getFileName();
            try {
                Pack pack = Pack.read(path, languages);
                all.addAll(pack.texts);
                if (pack.firstFault != null) {
                    warnings.add(about + " lacks some names: " + pack.firstFault);
                }
            } catch (TooLarge limit) {
                warnings.add(about + " gives no names: it has " + limit.getMessage());
            } catch (IOException | RuntimeException error) {
                warnings.add(about + " gives no names: it cannot be read (" + Text.describe(error) + ")");
            }
        }
        warnings.stream().limit(MOST_WARNINGS).forEach(line -> log.warn(Text.plain(Text.cut(line, 600)) + ".", null));
        if (warnings.size() > MOST_WARNINGS) {
            log.warn(warnings.size() - MOST_WARNINGS + " more model packs have faults.", null);
        }
        return all;
    }

    private static List<Path> packs(Path folder, List<String> warnings) {
        try (Stream<Path> files = Files.list(folder)) {
            List<Path> packs = files.filter(file -> Files.isDirectory(file)
                            || Files.isRegularFile(file) && file.toString().endsWith(".zip"))
                    .limit(MOST_PACKS + 1)
                    .sorted()
                    .toList();
            if (packs.size() > MOST_PACKS) {
                warnings.add("Only " + MOST_PACKS + " of the model packs in " + folder + " are read for names");
                return packs.subList(0, MOST_PACKS);
            }
            return packs;
        } catch (IOException | UncheckedIOException error) {
            if (Files.exists(folder)) {
                warnings.add("The model packs in " + folder + " cannot be listed (" + Text.describe(error) + ")");
            }
            return List.of();
        }
    }
}
