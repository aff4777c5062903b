package net.neoforged.neoforge.event.entity.player;

import net.minecraft.world.inventory.AbstractContainerMenu;
import net.neoforged.bus.api.Event;

public abstract class PlayerContainerEvent extends Event {
    private final AbstractContainerMenu menu;

    protected PlayerContainerEvent(AbstractContainerMenu menu) {
        this.menu = menu;
    }

    public AbstractContainerMenu getContainer() {
        return menu;
    }

    public static class Open extends PlayerContainerEvent {
        public Open(AbstractContainerMenu menu) {
            super(menu);
        }
    }

    public static class Close extends PlayerContainerEvent {
        public Close(AbstractContainerMenu menu) {
            super(menu);
        }
    }
}
