package net.minecraft.world.item;

import net.minecraft.resources.ResourceLocation;

public class Item {
    public final ResourceLocation id;
    public final String name;
    /** It is 0 for one that does not wear. */
    public final int uses;

    public Item(ResourceLocation id, String name, int uses) {
        this.id = id;
        this.name = name;
        this.uses = uses;
    }
}
