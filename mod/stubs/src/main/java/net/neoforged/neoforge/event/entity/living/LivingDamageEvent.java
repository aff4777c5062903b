package net.neoforged.neoforge.event.entity.living;

import net.minecraft.world.damagesource.DamageSource;
import net.minecraft.world.entity.LivingEntity;

public abstract class LivingDamageEvent extends LivingEvent {
    protected LivingDamageEvent(LivingEntity entity) {
        super(entity);
    }

    public static class Post extends LivingDamageEvent {
        private final DamageSource source;

        public Post(LivingEntity entity, DamageSource source) {
            super(entity);
            this.source = source;
        }

        public DamageSource getSource() {
            return source;
        }
    }
}
