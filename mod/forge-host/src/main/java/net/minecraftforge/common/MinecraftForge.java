package net.minecraftforge.common;

import java.util.function.Consumer;
import net.minecraftforge.eventbus.api.IEventBus;
import net.neoforged.bus.api.Event;
import net.neoforged.bus.api.EventPriority;
import net.neoforged.bus.api.ICancellableEvent;
import net.neoforged.neoforge.common.NeoForge;

public class MinecraftForge {
    /** Forge's methods on the bus that the host posts on, which was forked from Forge's. */
    public static final IEventBus EVENT_BUS = new IEventBus() {
        @Override
        public <T extends Event> void addListener(
                EventPriority priority, boolean receiveCancelled, Class<T> kind, Consumer<T> listener) {
            NeoForge.EVENT_BUS.addListener(priority, receiveCancelled, kind, listener);
        }

        @Override
        public boolean post(Event event) {
            return NeoForge.EVENT_BUS.post(event) instanceof ICancellableEvent cancellable && cancellable.isCanceled();
        }
    };
}
