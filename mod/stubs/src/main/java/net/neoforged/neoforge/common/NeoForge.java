package net.neoforged.neoforge.common;

import net.neoforged.bus.api.BusBuilder;
import net.neoforged.bus.api.IEventBus;

public class NeoForge {
    /** NeoForge's real bus. Like the game's, it passes a listener's exception on to whoever posted. */
    public static final IEventBus EVENT_BUS = BusBuilder.builder().build();
}
