package maidlink.neoforge;

import maidlink.text.Faults;
import maidlink.text.Log;
import net.neoforged.bus.api.EventPriority;
import net.neoforged.neoforge.common.NeoForge;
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
        NeoForge.EVENT_BUS.addListener(
                EventPriority.NORMAL,
                ServerStartedEvent.class,
                event -> startup.faults.guard("Starting maidlink", () -> startup.started(event)));
    }

    private synchronized void started(ServerStartedEvent event) {
        if (!checked) {
            checked = true;
            listeners = MemberCheck.passes(log) ? Listeners.register(log, faults) : null;
        }
        if (listeners != null) {
            listeners.start(event.getServer());
        }
    }
}
