package net.minecraft.world.entity;

import net.minecraft.world.damagesource.CombatTracker;
import net.minecraft.world.item.ItemStack;

public class LivingEntity extends Entity {
    public float health = 20;
    public ItemStack mainHand = ItemStack.EMPTY;
    public ItemStack offHand = ItemStack.EMPTY;
    public boolean usingItem;

    private CombatTracker combat;

    public boolean isAlive() {
        return removal == null && health > 0;
    }

    public float getHealth() {
        level.server.checkThread();
        return health;
    }

    public boolean isSleeping() {
        return false;
    }

    public float getMaxHealth() {
        return 20;
    }

    public CombatTracker getCombatTracker() {
        if (combat == null) {
            combat = new CombatTracker(this);
        }
        return combat;
    }

    public ItemStack getMainHandItem() {
        return mainHand;
    }

    public ItemStack getOffhandItem() {
        return offHand;
    }

    public boolean isUsingItem() {
        return usingItem;
    }
}
