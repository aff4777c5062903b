package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.minecraft.resources.ResourceLocation;
import net.minecraft.world.item.Item;
import net.minecraft.world.item.ItemStack;

/** A maid's hands and backpack, changed as the game changes them. An item is named in English, or by its id. */
final class Things {
    private static final int STACK = 64;
    private static final int SLOTS = EntityMaid.SMALL_BACKPACK.getAvailableMaxContainerIndex();
    private static final Map<String, Integer> USES = Map.of(
            "minecraft:iron_sword", 250, "minecraft:bow", 384, "minecraft:shears", 238, "minecraft:fishing_rod", 64);
    private static final Map<String, Item> ITEMS = new HashMap<>();

    private Things() {}

    static Item item(String name) {
        String id = (name.contains(":") ? name : "minecraft:" + name)
                .toLowerCase(Locale.ROOT)
                .replace(' ', '_');
        return ITEMS.computeIfAbsent(
                id, absent -> new Item(new ResourceLocation(id), english(id), USES.getOrDefault(id, 0)));
    }

    private static String english(String id) {
        return Stream.of(id.substring(id.indexOf(':') + 1).split("_"))
                .map(word -> word.isEmpty() ? word : Character.toUpperCase(word.charAt(0)) + word.substring(1))
                .collect(Collectors.joining(" "));
    }

    static boolean holds(EntityMaid maid, String name) {
        return maid.mainHand.getItem() == item(name);
    }

    /** The first slot of her backpack that has it, or -1. */
    static int find(EntityMaid maid, String name) {
        Item item = item(name);
        return IntStream.range(0, SLOTS)
                .filter(slot -> maid.maidInv.stacks[slot].getItem() == item)
                .findFirst()
                .orElse(-1);
    }

    /** As a harvest does it, with no event: onto her stacks, then into free slots, and then into her empty hands. */
    static void add(EntityMaid maid, String name, int count) {
        Item item = item(name);
        int most = item.uses > 0 ? 1 : STACK;
        ItemStack[] stacks = Arrays.copyOf(maid.maidInv.stacks, SLOTS + 2);
        stacks[SLOTS] = maid.mainHand;
        stacks[SLOTS + 1] = maid.offHand;
        int left = count;
        for (ItemStack stack : stacks) {
            if (stack.getItem() == item && stack.count < most) {
                int taken = Math.min(left, most - stack.count);
                stack.count += taken;
                left -= taken;
            }
        }
        for (int slot = 0; slot < stacks.length && left > 0; slot++) {
            if (stacks[slot].isEmpty()) {
                stacks[slot] = new ItemStack(item, Math.min(left, most));
                left -= stacks[slot].count;
            }
        }
        System.arraycopy(stacks, 0, maid.maidInv.stacks, 0, SLOTS);
        maid.mainHand = stacks[SLOTS];
        maid.offHand = stacks[SLOTS + 1];
    }

    /** Takes all of it out of her backpack, or everything if the name is null. */
    static void remove(EntityMaid maid, String name) {
        for (int slot = 0; slot < SLOTS; slot++) {
            if (name == null || maid.maidInv.stacks[slot].getItem() == item(name)) {
                maid.maidInv.stacks[slot] = ItemStack.EMPTY;
            }
        }
    }

    /** Swaps it with what her main hand holds, and says whether her backpack had it. */
    static boolean equip(EntityMaid maid, String name) {
        int slot = find(maid, name);
        if (slot >= 0) {
            ItemStack held = maid.mainHand;
            maid.mainHand = maid.maidInv.stacks[slot];
            maid.maidInv.stacks[slot] = held;
        }
        return slot >= 0;
    }

    /** A tool that breaks is emptied where it is, with no event. */
    static void wear(ItemStack tool, int uses) {
        tool.damage += uses;
        if (tool.damage >= tool.getMaxDamage()) {
            tool.count = 0;
            tool.damage = 0;
        }
    }

    /** Her main hand, her off hand, the slot for what she puts aside while she eats, and then her backpack. */
    static List<ItemStack> all(EntityMaid maid) {
        return Stream.concat(
                        Stream.of(maid.mainHand, maid.offHand, maid.hideInv.stacks[0]), Stream.of(maid.maidInv.stacks))
                .toList();
    }

    static String[] save(EntityMaid maid) {
        return all(maid).stream()
                .map(stack -> stack.count + " " + stack.damage + " " + stack.getItem().id)
                .toArray(String[]::new);
    }

    static void load(EntityMaid maid, String[] saved) {
        ItemStack[] stacks = new ItemStack[saved.length];
        for (int slot = 0; slot < stacks.length; slot++) {
            String[] words = saved[slot].split(" ");
            stacks[slot] = new ItemStack(item(words[2]), Integer.parseInt(words[0]));
            stacks[slot].damage = Integer.parseInt(words[1]);
        }
        maid.mainHand = stacks[0];
        maid.offHand = stacks[1];
        maid.hideInv.stacks[0] = stacks[2];
        System.arraycopy(stacks, 3, maid.maidInv.stacks, 0, stacks.length - 3);
    }
}
