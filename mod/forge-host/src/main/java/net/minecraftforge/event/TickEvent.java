package net.minecraftforge.event;

import net.neoforged.bus.api.Event;

public class TickEvent extends Event {
    public enum Phase {
        START,
        END
    }

    public final Phase phase;

    TickEvent(Phase phase) {
        this.phase = phase;
    }

    public static class ServerTickEvent extends TickEvent {
        public ServerTickEvent(Phase phase) {
            super(phase);
        }
    }
}
