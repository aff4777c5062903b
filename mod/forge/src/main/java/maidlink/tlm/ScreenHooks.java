package maidlink.tlm;

import net.minecraftforge.event.entity.player.PlayerContainerEvent;

/** Forge posts these once a menu has been made, and once it has been removed. */
@Extra.Part(Extra.GATHERING)
final class ScreenHooks {
    private ScreenHooks() {}

    static void passTo(Listeners glue) {
        glue.on(PlayerContainerEvent.Open.class, (now, event) -> Belongings.screenChanged(now, event.getContainer()));
        glue.on(PlayerContainerEvent.Close.class, (now, event) -> Belongings.screenChanged(now, event.getContainer()));
    }
}
