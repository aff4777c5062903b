package com.github.tartaricacid.touhoulittlemaid.api.event;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import net.neoforged.bus.api.ICancellableEvent;
import net.neoforged.neoforge.event.entity.living.LivingEvent;

/** Posted before her health changes. */
public class MaidDamageEvent extends LivingEvent implements ICancellableEvent {
    public MaidDamageEvent(EntityMaid maid) {
        super(maid);
    }

    public EntityMaid getMaid() {
        return (EntityMaid) getEntity();
    }
}
