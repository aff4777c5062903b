package net.minecraft.world.damagesource;

import net.minecraft.network.chat.Component;
import net.minecraft.world.entity.Entity;

public class CombatTracker {
    /** The game forgets it right after the death event. */
    public String lastBlow = "died";

    private final Entity victim;

    public CombatTracker(Entity victim) {
        this.victim = victim;
    }

    public Component getDeathMessage() {
        return Component.literal(victim.getName().getString() + " " + lastBlow);
    }
}
