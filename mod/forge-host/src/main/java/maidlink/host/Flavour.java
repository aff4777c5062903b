package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.MaidAIChatManager;
import com.github.tartaricacid.touhoulittlemaid.api.event.MaidDamageEvent;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.mojang.serialization.DataResult;
import java.util.List;
import java.util.Optional;
import net.minecraft.world.damagesource.DamageSource;
import net.minecraftforge.common.util.LazyOptional;
import net.minecraftforge.event.TickEvent;
import net.minecraftforge.event.entity.living.LivingDamageEvent;
import net.neoforged.bus.api.EventPriority;
import net.neoforged.neoforge.common.NeoForge;

/** What the stand-in does as Forge 1.20.1. It takes the place of the host's class of this name. */
final class Flavour {
    static {
        MaidAIChatManager.withTokenCount = LazyOptional::ifPresent;
        // TLM's own listener.
        NeoForge.EVENT_BUS.addListener(EventPriority.HIGHEST, LivingDamageEvent.class, event -> {
            MaidDamageEvent blow = new MaidDamageEvent((EntityMaid) event.getEntity());
            event.setCanceled(NeoForge.EVENT_BUS.post(blow).isCanceled());
        });
    }

    private Flavour() {}

    /** The files without which a jar is no mod. The first names it. */
    static List<String> metadata() {
        return List.of("META-INF/mods.toml", "pack.mcmeta");
    }

    static void postTick() {
        NeoForge.EVENT_BUS.post(new TickEvent.ServerTickEvent(TickEvent.Phase.START));
        NeoForge.EVENT_BUS.post(new TickEvent.ServerTickEvent(TickEvent.Phase.END));
    }

    /** The event comes before her health falls. */
    static void damage(EntityMaid maid, float health, DamageSource source) {
        LivingDamageEvent event = new LivingDamageEvent(maid, source, maid.health - health);
        if (!NeoForge.EVENT_BUS.post(event).isCanceled()) {
            maid.health = health;
        }
    }

    static <R> DataResult<R> parsed(Optional<R> value) {
        return new DataResult<>() {
            @Override
            public Optional<R> result() {
                return value;
            }
        };
    }
}
