package net.minecraft.world.damagesource;

import net.minecraft.world.entity.Entity;

public class DamageSource {
    private final String kind;
    private final Entity attacker;

    public DamageSource(String kind, Entity attacker) {
        this.kind = kind;
        this.attacker = attacker;
    }

    public String getMsgId() {
        return kind;
    }

    public Entity getEntity() {
        return attacker;
    }
}
