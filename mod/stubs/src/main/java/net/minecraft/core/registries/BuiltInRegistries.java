package net.minecraft.core.registries;

import net.minecraft.core.DefaultedRegistry;
import net.minecraft.resources.ResourceLocation;
import net.minecraft.world.item.Item;

public class BuiltInRegistries {
    public static final DefaultedRegistry<Item> ITEM = new DefaultedRegistry<>() {
        @Override
        public ResourceLocation getKey(Item item) {
            return item.id;
        }
    };
}
