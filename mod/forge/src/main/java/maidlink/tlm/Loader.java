package maidlink.tlm;

import java.nio.file.Path;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import net.minecraftforge.common.MinecraftForge;
import net.minecraftforge.common.UsernameCache;
import net.minecraftforge.eventbus.api.Event;
import net.minecraftforge.eventbus.api.EventPriority;
import net.minecraftforge.fml.loading.FMLPaths;

/** What the glue asks of Forge. */
final class Loader {
    /** The loader's classes that TLM's chat runs through. It keeps a player's count of tokens in a capability. */
    static final Set<String> WITHIN_CHAT = Set.of("net.minecraftforge.common.util.LazyOptional");

    private Loader() {}

    /** Listens last, so that an event which another mod cancels is never seen. */
    static <E> void listen(Class<E> kind, Consumer<E> listener) {
        MinecraftForge.EVENT_BUS.addListener(
                EventPriority.LOWEST, false, kind.asSubclass(Event.class), event -> listener.accept(kind.cast(event)));
    }

    static void post(Event event) {
        MinecraftForge.EVENT_BUS.post(event);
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
