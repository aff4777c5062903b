package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.api.event.MaidWirelessIOEvent;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.inventory.container.AbstractMaidContainer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import net.minecraft.world.item.ItemStack;
import net.neoforged.neoforge.common.NeoForge;
import net.neoforged.neoforge.event.entity.player.PlayerContainerEvent;

/** The console's lines for what comes into a maid's hands and backpack, and what leaves them. */
final class WorkLines {
    private static final int MEAL_TICKS = 32;
    private static final int LAST_USE_TICKS = 50;

    private WorkLines() {}

    /** Says whether the line is one of these. */
    static boolean obey(World world, String verb, String rest, Supplier<EntityMaid> named) {
        switch (verb) {
            case "gather" -> add(named.get(), rest);
            case "carry" -> onScreen(named.get(), maid -> add(maid, rest));
            case "drop" -> onScreen(named.get(), maid -> Things.remove(maid, String.valueOf(rest)));
            case "empty" -> onScreen(named.get(), maid -> Things.remove(maid, null));
            case "disarm" ->
                onScreen(named.get(), maid -> {
                    if (!maid.mainHand.isEmpty()) {
                        maid.mainHand.count = 0; // A click splits the stack.
                    }
                });
            case "wear" -> wear(world, named.get(), rest);
            case "eat" -> eat(world, named.get(), String.valueOf(rest));
            case "to_chest" -> {
                NeoForge.EVENT_BUS.post(new MaidWirelessIOEvent.MaidToChest(named.get()));
                Things.remove(named.get(), rest);
            }
            case "from_chest" -> {
                NeoForge.EVENT_BUS.post(new MaidWirelessIOEvent.ChestToMaid(named.get()));
                add(named.get(), rest);
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    /** The words are an item, and perhaps a count. */
    private static void add(EntityMaid maid, String words) {
        if (words == null) {
            throw new IllegalArgumentException("an item is missing, such as wheat 20");
        }
        String item = words.replaceFirst(" +\\d+$", "");
        Things.add(
                maid,
                item,
                item.equals(words)
                        ? 1
                        : Integer.parseInt(words.substring(item.length()).strip()));
    }

    /** Her owner is so quick that no tick passes. */
    private static void onScreen(EntityMaid maid, Consumer<EntityMaid> change) {
        AbstractMaidContainer menu = new AbstractMaidContainer(maid) {};
        maid.guiOpening = true;
        NeoForge.EVENT_BUS.post(new PlayerContainerEvent.Open(menu));
        change.accept(maid);
        maid.guiOpening = false;
        NeoForge.EVENT_BUS.post(new PlayerContainerEvent.Close(menu));
    }

    /** With no number it is left one use, which she makes a little later. */
    private static void wear(World world, EntityMaid maid, String uses) {
        ItemStack tool = maid.mainHand;
        if (tool.getMaxDamage() == 0) {
            throw new IllegalArgumentException("she holds no tool; a switch to attack gives her one");
        }
        Things.wear(tool, uses == null ? tool.getMaxDamage() - tool.damage - 1 : Integer.parseInt(uses));
        if (uses == null) {
            world.after(LAST_USE_TICKS, () -> Things.wear(tool, 1));
        }
    }

    /** She eats from her off hand, and a copy of what that held waits in a hidden slot. Food that she lacks is a picnic's. */
    private static void eat(World world, EntityMaid maid, String food) {
        int slot = Things.find(maid, food);
        maid.hideInv.stacks[0] = new ItemStack(maid.offHand.getItem(), maid.offHand.count);
        maid.offHand = slot < 0 ? new ItemStack(Things.item(food), 1) : maid.maidInv.stacks[slot];
        if (slot >= 0) {
            maid.maidInv.stacks[slot] = ItemStack.EMPTY;
        }
        maid.usingItem = true;
        world.after(MEAL_TICKS, () -> {
            int left = maid.offHand.count - 1;
            maid.offHand = maid.hideInv.stacks[0];
            maid.hideInv.stacks[0] = ItemStack.EMPTY;
            maid.usingItem = false;
            Things.add(maid, food, left);
        });
    }
}
