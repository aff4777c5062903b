package maidlink.tlm;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import maidlink.text.Faults;
import maidlink.text.Log;
import net.minecraft.server.MinecraftServer;

/**
 * Waits for the first server. Only then are all mods loaded, so that the game's classes are safe to look at. This class
 * uses no member of the game, so that it still loads where the game differs from our stubs, and can say what is missing.
 */
final class Startup {
    private final Log log;
    private final Faults faults;
    private boolean checked;
    /** Null if the check failed. */
    private Listeners listeners;

    private Startup(Log log) {
        this.log = log;
        faults = new Faults(log);
    }

    static void load() {
        Log log = new GameLog();
        try {
            Events.passTo(new Startup(log));
        } catch (RuntimeException | LinkageError error) {
            if (MemberCheck.passes(log)) {
                log.warn("maidlink could not start, and is switched off. The game is not affected.", error);
            }
        }
    }

    /** A text file from the jar, beside this class. */
    static String resource(String name) {
        try (InputStream in = Startup.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).strip();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    <E> void on(Class<E> kind, Consumer<E> listener) {
        Loader.listen(kind, event -> faults.guard("Starting maidlink", () -> listener.accept(event)));
    }

    /** No world has loaded yet. */
    synchronized void aboutToStart() {
        if (!checked) {
            checked = true;
            if (MemberCheck.passes(log)) {
                Lives.register();
                listeners = Listeners.register(log, faults);
            }
        }
        if (listeners != null) {
            listeners.prepare();
        }
    }

    synchronized void started(MinecraftServer server) {
        if (listeners != null) {
            listeners.start(server);
        }
    }
}
