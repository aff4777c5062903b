package maidlink.neoforge;

import java.util.function.Consumer;
import maidlink.text.Faults;
import maidlink.text.Log;
import net.neoforged.bus.api.Event;
import net.neoforged.bus.api.EventPriority;
import net.neoforged.neoforge.common.NeoForge;
import net.neoforged.neoforge.event.server.ServerAboutToStartEvent;
import net.neoforged.neoforge.event.server.ServerStartedEvent;

/** Waits for the first server. Only then are all mods loaded, so that the game's classes are safe to look at. */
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

    static void listen(Log log) {
        Startup startup = new Startup(log);
        startup.on(ServerAboutToStartEvent.class, event -> startup.aboutToStart());
        startup.on(ServerStartedEvent.class, startup::started);
    }

    private <E extends Event> void on(Class<E> kind, Consumer<E> listener) {
        NeoForge.EVENT_BUS.addListener(
                EventPriority.NORMAL, kind, event -> faults.guard("Starting maidlink", () -> listener.accept(event)));
    }

    /** No world has loaded yet. */
    private synchronized void aboutToStart() {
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

    private synchronized void started(ServerStartedEvent event) {
        if (listeners != null) {
            listeners.start(event.getServer());
        }
    }
}
