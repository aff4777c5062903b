package maidlink.tlm;

import java.nio.file.Path;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import net.neoforged.bus.api.Event;
import net.neoforged.bus.api.EventPriority;
import net.neoforged.fml.loading.FMLPaths;
import net.neoforged.neoforge.common.NeoForge;
import net.neoforged.neoforge.common.UsernameCache;

/** What the glue asks of NeoForge. */
final class Loader {
    /** The loader's classes that TLM's chat runs through. */
    static final Set<String> WITHIN_CHAT = Set.of();

    private Loader() {}

    /** Listens last, so that an event which another mod cancels is never seen. */
    static <E> void listen(Class<E> kind, Consumer<E> listener) {
        NeoForge.EVENT_BUS.addListener(
                EventPriority.LOWEST, kind.asSubclass(Event.class), event -> listener.accept(kind.cast(event)));
    }

    static void post(Event event) {
        NeoForge.EVENT_BUS.post(event);
    }

    /** Null if he has never been here. */
    static String playerName(UUID player) {
        return UsernameCache.getLastKnownUsername(player);
    }

    static Path gameFolder() {
        return FMLPaths.GAMEDIR.get();
    }

    static Path configFolder() {
        return FMLPaths.CONFIGDIR.get();
    }
}
