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
    /** Null until the members have been checked. */
    private Boolean passed;
    /** Null before the first server, and if the check failed. */
    private volatile Listeners listeners;

    private Startup(Log log) {
        this.log = log;
        faults = new Faults(log);
    }

    static void load() {
        Log log = new GameLog();
        Startup startup = new Startup(log);
        try {
            CommandHooks.passTo(startup);
        } catch (RuntimeException | LinkageError error) {
            Extra.COMMAND.switchOff(); // The check of the members will say what is missing.
        }
        try {
            Events.passTo(startup);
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

    private synchronized boolean passes() {
        if (passed == null) {
            passed = MemberCheck.passes(log);
        }
        return passed;
    }

    /**
     * The first server's commands are made before it is about to start. Mohist and Arclight take their list of commands
     * soon afterwards, and lose one that is added later.
     */
    void addCommand(Consumer<MaidlinkCommand> register) {
        if (passes() && Extra.COMMAND.isOn()) {
            register.accept(new MaidlinkCommand(() -> listeners == null ? null : listeners.running(), faults));
        }
    }

    /** No world has loaded yet. */
    synchronized void aboutToStart() {
        if (listeners == null && passes()) {
            Lives.register();
            listeners = Listeners.register(log, faults);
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
