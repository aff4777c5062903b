package net.minecraft.world.entity;

import java.util.UUID;

public abstract class TamableAnimal extends Mob {
    public UUID owner;

    public UUID getOwnerUUID() {
        return owner;
    }
}
