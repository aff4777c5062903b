package maidlink.link;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import maidlink.text.Log;
import maidlink.text.Text;
import maidlink.wire.Limits;

/**
 * What the mod keeps in {@code maidlink/} of the world's folder: the world's id, and a file for each run of the game
 * whose events the daemon has not acknowledged. The link thread reads them. A thread of its own writes the events, since
 * the link thread may be waiting for a daemon that is off, and the game thread never touches the disk.
 */
public final class WorldFolder {
    static final String ID_FILE = "world-id.txt";
    static final int MOST_FILES = 256;

    private static final long SAVE_EVERY_NANOS = 250_000_000;
    private static final long RETRY_AFTER_NANOS = 5_000_000_000L;
    private static final long WAIT_AT_STOP_MS = 5000;
    private static final String AN_ID = "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";
    /** When the run began, so that the names sort by age, and then the run. */
    private static final Pattern EVENTS_NAME = Pattern.compile("\\d{13}-(" + AN_ID + ")\\.events");

    private final Path folder;
    private final Path ownFile;
    private final EventLog events;
    private final Log log;
    private final Thread saver;

    // Written by the link thread, and read by the saver.
    private final List<EarlierRun> earlier = new CopyOnWriteArrayList<>();
    private volatile String server = "";
    private volatile boolean stopping;

    /** The link thread's own. It is null until the folder has been read. */
    private String id;

    // The saver's own.
    private long savedChanges;
    private String savedServer = "";
    private boolean failing;

    public WorldFolder(Path world, EventLog events, Log log) {
        folder = world.resolve("maidlink").normalize();
        ownFile =
                folder.resolve(String.format(Locale.ROOT, "%013d-%s.events", System.currentTimeMillis(), events.run()));
        this.events = events;
        this.log = log;
        saver = new Thread(Link.THREADS, this::keepSaving, "maidlink-events");
        saver.setDaemon(true);
    }

    public void start() {
        saver.start();
    }

    /** Saves what is left, and ends the thread. It does not wait long for a disk that hangs. */
    public void stop() {
        stopping = true;
        LockSupport.unpark(saver);
        try {
            saver.join(WAIT_AT_STOP_MS);
        } catch (InterruptedException error) {
            Thread.currentThread().interrupt();
        }
    }

    // On the link thread.

    /** Reads the folder at the first call that can. With no id the daemon would take this world for another. */
    String id() throws LinkDown {
        if (id == null) {
            try {
                String found = readOrMakeId();
                earlier.addAll(readEarlierRuns());
                id = found;
            } catch (IOException | DirectoryIteratorException error) {
                throw new LinkDown(
                        Trouble.Kind.WORLD_FOLDER,
                        folder + " cannot be read or written (" + Text.describe(error) + ")");
            }
        }
        return id;
    }

    /** The game dials under this name. Gives the runs that have events for it, the oldest first. */
    List<EarlierRun> dialAs(String name) {
        server = name;
        return earlier.stream().filter(run -> run.isFor(name)).toList();
    }

    private String readOrMakeId() throws IOException {
        Path file = folder.resolve(ID_FILE);
        if (!Files.notExists(file)) {
            // An editor may have added a byte order mark, or saved it as UTF-16.
            String text = new String(read(file, 1024), StandardCharsets.ISO_8859_1).replace("\0", "");
            Matcher found = Pattern.compile(AN_ID).matcher(text);
            if (found.find()) {
                return found.group().toLowerCase(Locale.ROOT);
            }
            log.warn(file + " is damaged, so this world gets a new id.", null);
        }
        String made = UUID.randomUUID().toString();
        replace(file, (made + "\n").getBytes(StandardCharsets.US_ASCII));
        return made;
    }

    /** The newest files are kept, up to the limits of one run's log. The rest become one that is empty, and so lost. */
    private List<EarlierRun> readEarlierRuns() throws IOException {
        List<EarlierRun> runs = new ArrayList<>();
        long count = 0;
        long bytes = 0;
        boolean overflowed = false;
        for (Path file : newestFirst()) {
            try {
                if (overflowed) {
                    Files.delete(file);
                } else if (runs.size() >= MOST_FILES || count >= Limits.KEPT_EVENTS || bytes >= EventLog.MOST_BYTES) {
                    overflowed = true;
                    runs.add(0, EarlierRun.lost(file, runOf(file)));
                    replace(file, new byte[0]);
                } else {
                    runs.add(0, readRun(file));
                    count += runs.get(0).eventsBesideTallies();
                    bytes += runs.get(0).bytes;
                }
            } catch (IOException error) { // A backup or a virus scanner may be holding it.
                log.warn(file + " is left for the next start (" + Text.describe(error) + ").", null);
            }
        }
        return runs;
    }

    private EarlierRun readRun(Path file) throws IOException {
        byte[] data = read(file, EventFile.MOST_BYTES + 1);
        Optional<EventFile> saved = EventFile.decode(data);
        if (saved.isEmpty()) {
            log.warn(file + " is damaged. The daemon will be told that events were missed.", null);
            return EarlierRun.lost(file, runOf(file));
        }
        return new EarlierRun(file, runOf(file), saved.get(), data.length);
    }

    private List<Path> newestFirst() throws IOException {
        List<Path> files = new ArrayList<>();
        try (DirectoryStream<Path> all = Files.newDirectoryStream(folder, file -> runOf(file) != null)) {
            all.forEach(files::add);
        }
        files.remove(ownFile);
        files.sort(Comparator.reverseOrder());
        return files;
    }

    /** Null for a file that is not ours. */
    private static String runOf(Path file) {
        Matcher name = EVENTS_NAME.matcher(file.getFileName().toString());
        return name.matches() ? name.group(1) : null;
    }

    private static byte[] read(Path file, int most) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(most);
        }
    }

    // On the saver's thread.

    private void keepSaving() {
        for (boolean last = false; !last; ) {
            if (!stopping) {
                LockSupport.parkNanos(failing ? RETRY_AFTER_NANOS : SAVE_EVERY_NANOS);
            }
            last = stopping; // Read first, so that all that the game did before it stopped is saved.
            try {
                save();
                failing = false;
            } catch (IOException | RuntimeException error) {
                if (!failing) {
                    log.warn(
                            "Events cannot be saved in " + folder + " (" + Text.describe(error)
                                    + "). Those that the daemon lacks are lost if the game stops now.",
                            null);
                }
                failing = true;
            }
        }
    }

    void save() throws IOException {
        long changes = events.changes();
        String name = server;
        if (changes != savedChanges || !name.equals(savedServer)) {
            EventFile file = EventFile.of(name, events.all());
            if (file.events().isEmpty()) {
                Files.deleteIfExists(ownFile);
            } else {
                replace(ownFile, file.encode());
            }
            savedChanges = changes;
            savedServer = name;
        }
        for (EarlierRun run : earlier) {
            if (run.isDelivered()) {
                earlier.remove(run); // First, since a file that stays only costs repeats, which the daemon drops.
                Files.deleteIfExists(run.file);
            }
        }
    }

    /** A crash or a power cut leaves either the old file or the new one. Both threads write through one name. */
    private synchronized void replace(Path file, byte[] data) throws IOException {
        Files.createDirectories(folder);
        Path unfinished = folder.resolve("unfinished.tmp");
        Files.write(unfinished, data, CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
        Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
