package net.minecraft.world.item;

import net.minecraft.network.chat.Component;
import net.minecraft.resources.ResourceLocation;

/** Once it is empty it passes for air, whatever it was. */
public final class ItemStack {
    private static final Item AIR = new Item(new ResourceLocation("minecraft:air"), "Air", 0);
    public static final ItemStack EMPTY = new ItemStack(AIR, 0);

    public int count;
    public int damage;

    private final Item item;

    public ItemStack(Item item, int count) {
        this.item = item;
        this.count = count;
    }

    public boolean isEmpty() {
        return count <= 0;
    }

    public Item getItem() {
        return isEmpty() ? AIR : item;
    }

    public int getCount() {
        return Math.max(0, count);
    }

    public int getDamageValue() {
        return damage;
    }

    public int getMaxDamage() {
        return getItem().uses;
    }

    public Component getHoverName() {
        return Component.literal(getItem().name);
    }
}
