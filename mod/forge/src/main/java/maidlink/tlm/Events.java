package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import net.minecraftforge.event.TickEvent;
import net.minecraftforge.event.entity.EntityJoinLevelEvent;
import net.minecraftforge.event.entity.EntityLeaveLevelEvent;
import net.minecraftforge.event.entity.living.LivingDamageEvent;
import net.minecraftforge.event.entity.living.LivingDeathEvent;
import net.minecraftforge.event.server.ServerAboutToStartEvent;
import net.minecraftforge.event.server.ServerStartedEvent;
import net.minecraftforge.event.server.ServerStoppedEvent;
import net.minecraftforge.event.server.ServerStoppingEvent;

/** Passes Forge's own events to the glue. */
final class Events {
    private Events() {}

    static void passTo(Startup startup) {
        startup.on(ServerAboutToStartEvent.class, event -> startup.aboutToStart());
        startup.on(ServerStartedEvent.class, event -> startup.started(event.getServer()));
    }

    static void passTo(Listeners glue) {
        glue.on(TickEvent.ServerTickEvent.class, (now, event) -> {
            if (event.phase == TickEvent.Phase.END) { // It also comes at the start of each tick.
                glue.ticked(now);
            }
        });
        glue.on(EntityJoinLevelEvent.class, (now, event) -> glue.joined(now, event.getEntity()));
        glue.on(EntityLeaveLevelEvent.class, (now, event) -> glue.moved(now, event.getEntity()));
        // Her health has yet to fall. TLM has applied her baubles in an earlier listener, so the amount is final.
        glue.on(LivingDamageEvent.class, (now, event) -> {
            if (event.getEntity() instanceof EntityMaid maid) {
                glue.beforeBlow(now, maid);
                glue.afterBlow(now, maid, event.getSource(), event.getAmount());
            }
        });
        glue.on(LivingDeathEvent.class, (now, event) -> glue.died(now, event.getEntity(), event.getSource()));
        glue.on(ServerStoppingEvent.class, (now, event) -> glue.stop(true));
        glue.on(ServerStoppedEvent.class, (now, event) -> glue.stop(false));
    }
}
