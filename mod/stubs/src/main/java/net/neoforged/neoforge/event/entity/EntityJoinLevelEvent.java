package net.neoforged.neoforge.event.entity;

import net.minecraft.world.entity.Entity;
import net.neoforged.bus.api.ICancellableEvent;

public class EntityJoinLevelEvent extends EntityEvent implements ICancellableEvent {
    public EntityJoinLevelEvent(Entity entity) {
        super(entity);
    }
}
