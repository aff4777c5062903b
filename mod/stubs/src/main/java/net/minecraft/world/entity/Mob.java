package net.minecraft.world.entity;

public abstract class Mob extends LivingEntity {
    public boolean isWithinRestriction() {
        return true;
    }
}
