package net.minecraftforge.eventbus.api;

import java.util.function.Consumer;
import net.neoforged.bus.api.Event;
import net.neoforged.bus.api.EventPriority;

public interface IEventBus {
    <T extends Event> void addListener(
            EventPriority priority, boolean receiveCancelled, Class<T> kind, Consumer<T> listener);

    /** True if it was cancelled. */
    boolean post(Event event);
}
