package maidlink.game;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import maidlink.config.ConfigFile;
import maidlink.names.ModelNames;
import maidlink.text.Log;

/** The names of models for one server, in the config's language. Other threads read the packs for the game thread. */
public final class Naming {
    /** What a player sees, and what else finds her. */
    public record Name(String shown, List<String> aliases) {}

    private static final int MOST_KEYS = 4096;
    private static final long WAIT_AT_START_MS = 2000;
    private static final Pattern DOTTED_WORD = Pattern.compile("[\\w./-]+\\.[\\w/-]+");

    /** Only the game thread uses the maps, which spare it the look-ups for each maid in each second. */
    private record Read(String language, ModelNames names, Map<String, Name> byKey, Map<String, Name> byModel) {
        Read(String language, ModelNames names) {
            this(language, names, new HashMap<>(), new HashMap<>());
        }
    }

    private final Path gameFolder;
    private final Path configFile;
    private final Log log;
    private final CountDownLatch firstRead = new CountDownLatch(1);
    private volatile Read read = new Read(null, ModelNames.EMPTY);

    private Naming(Path gameFolder, Path configFile, Log log) {
        this.gameFolder = gameFolder;
        this.configFile = configFile;
        this.log = log;
    }

    /** Starts to read the packs, which takes less time than the game needs to load its world. */
    public static Naming start(Path gameFolder, Path configFile, Log log) {
        Naming naming = new Naming(gameFolder, configFile, log);
        Thread reader = new Thread(naming::refresh, "maidlink-names");
        reader.setDaemon(true);
        reader.start();
        return naming;
    }

    /** Call it before the first tick, so that an early event has her real name. It does not wait for a slow disk. */
    public void awaitFirstRead() {
        try {
            firstRead.await(WAIT_AT_START_MS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException error) {
            Thread.currentThread().interrupt();
        }
    }

    /** Reads the packs unless that was done for the config's language. Keep it off the game thread. */
    synchronized void refresh() {
        String language = ConfigFile.language(configFile);
        if (!language.equals(read.language())) {
            read = new Read(language, ModelNames.read(gameFolder, language, log));
        }
        firstRead.countDown();
    }

    /** {@code onServer} is what the server itself makes of the key, which serves for an add-on's own key. */
    public Name ofKey(String key, String onServer) {
        Read now = withRoom();
        return now.byKey().computeIfAbsent(key, absent -> {
            boolean addOns = !onServer.equals(key) && now.names().translate(key).equals(key);
            String braced = "{" + key + "}";
            return new Name(
                    addOns ? onServer : now.names().translate(braced),
                    now.names().aliases(braced));
        });
    }

    public Name ofModel(String modelId) {
        Read now = withRoom();
        return now.byModel()
                .computeIfAbsent(
                        modelId,
                        absent ->
                                new Name(now.names().name(modelId), now.names().aliases(modelId)));
    }

    private Read withRoom() {
        Read now = read;
        if (now.byKey().size() + now.byModel().size() >= MOST_KEYS) {
            now.byKey().clear();
            now.byModel().clear();
        }
        return now;
    }

    /** One of the game's messages, with a name in the place of each model's key. */
    public String inMessage(String message) {
        ModelNames names = read.names();
        return DOTTED_WORD.matcher(message).replaceAll(word -> Matcher.quoteReplacement(names.translate(word.group())));
    }
}
