package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.api.event.MaidDamageEvent;
import net.neoforged.neoforge.event.entity.EntityJoinLevelEvent;
import net.neoforged.neoforge.event.entity.EntityLeaveLevelEvent;
import net.neoforged.neoforge.event.entity.living.LivingDamageEvent;
import net.neoforged.neoforge.event.entity.living.LivingDeathEvent;
import net.neoforged.neoforge.event.server.ServerAboutToStartEvent;
import net.neoforged.neoforge.event.server.ServerStartedEvent;
import net.neoforged.neoforge.event.server.ServerStoppedEvent;
import net.neoforged.neoforge.event.server.ServerStoppingEvent;
import net.neoforged.neoforge.event.tick.ServerTickEvent;

/** Passes NeoForge's own events to the glue. */
final class Events {
    private Events() {}

    static void passTo(Startup startup) {
        startup.on(ServerAboutToStartEvent.class, event -> startup.aboutToStart());
        startup.on(ServerStartedEvent.class, event -> startup.started(event.getServer()));
    }

    static void passTo(Listeners glue) {
        glue.on(ServerTickEvent.Post.class, (now, event) -> glue.ticked(now));
        glue.on(EntityJoinLevelEvent.class, (now, event) -> glue.joined(now, event.getEntity()));
        glue.on(EntityLeaveLevelEvent.class, (now, event) -> glue.moved(now, event.getEntity()));
        glue.on(MaidDamageEvent.class, (now, event) -> glue.beforeBlow(now, event.getMaid()));
        glue.on(
                LivingDamageEvent.Post.class,
                (now, event) -> glue.afterBlow(now, event.getEntity(), event.getSource(), 0));
        glue.on(LivingDeathEvent.class, (now, event) -> glue.died(now, event.getEntity(), event.getSource()));
        glue.on(ServerStoppingEvent.class, (now, event) -> glue.stop(true));
        glue.on(ServerStoppedEvent.class, (now, event) -> glue.stop(false));
    }
}
