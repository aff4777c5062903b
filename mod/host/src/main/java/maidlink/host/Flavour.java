package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.api.event.MaidDamageEvent;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.mojang.serialization.DataResult;
import java.util.List;
import java.util.Optional;
import net.minecraft.world.damagesource.DamageSource;
import net.neoforged.neoforge.common.NeoForge;
import net.neoforged.neoforge.event.entity.living.LivingDamageEvent;
import net.neoforged.neoforge.event.tick.ServerTickEvent;

/** What the stand-in does as NeoForge 1.21.1, and Forge does otherwise. mod/forge-host has its own class of this name. */
final class Flavour {
    private Flavour() {}

    /** The files without which a jar is no mod. The first names it. */
    static List<String> metadata() {
        return List.of("META-INF/neoforge.mods.toml");
    }

    static void postTick() {
        NeoForge.EVENT_BUS.post(new ServerTickEvent.Post());
    }

    static void damage(EntityMaid maid, float health, DamageSource source) {
        NeoForge.EVENT_BUS.post(new MaidDamageEvent(maid));
        maid.health = health;
        NeoForge.EVENT_BUS.post(new LivingDamageEvent.Post(maid, source));
    }

    static <R> DataResult<R> parsed(Optional<R> value) {
        return () -> value;
    }
}
