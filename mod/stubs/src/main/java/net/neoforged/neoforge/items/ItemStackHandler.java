package net.neoforged.neoforge.items;

import java.util.Arrays;
import net.minecraft.world.item.ItemStack;

public class ItemStackHandler {
    public final ItemStack[] stacks;

    public ItemStackHandler(int slots) {
        stacks = new ItemStack[slots];
        Arrays.fill(stacks, ItemStack.EMPTY);
    }

    public ItemStack getStackInSlot(int slot) {
        return stacks[slot];
    }
}
