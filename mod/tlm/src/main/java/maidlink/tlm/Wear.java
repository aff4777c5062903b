package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import maidlink.game.Pockets;
import net.minecraft.core.registries.BuiltInRegistries;
import net.minecraft.world.item.ItemStack;

/**
 * Gives the tools that have broken in one maid's hands since the last call. A stack that breaks is itself emptied, while
 * the game leaves one whole that it moves to another slot. So it keeps the very stacks that are nearly worn out.
 */
@Extra.Part(Extra.WEAR)
final class Wear implements Supplier<List<Pockets.Tool>> {
    /** More than she can use up between two looks. An add-on may empty a better tool's stack as it stores it. */
    private static final int NEARLY_WORN_OUT = 24;

    /** An empty stack no longer knows its item. */
    private record Worn(ItemStack stack, Pockets.Tool tool) {}

    private final EntityMaid maid;
    private final List<Worn> worn = new ArrayList<>();

    Wear(EntityMaid maid) {
        this.maid = maid;
    }

    @Override
    public List<Pockets.Tool> get() {
        // Minecraft empties the hands of the object that a change of dimension leaves behind.
        List<Pockets.Tool> broken =
                worn.isEmpty() || String.valueOf(maid.getRemovalReason()).equals("CHANGED_DIMENSION")
                        ? List.of()
                        : worn.stream()
                                .filter(each -> each.stack().isEmpty())
                                .map(Worn::tool)
                                .toList();
        worn.clear();
        note(maid.getMainHandItem());
        note(maid.getOffhandItem());
        return broken;
    }

    private void note(ItemStack stack) {
        int uses = stack.isEmpty() ? 0 : stack.getMaxDamage();
        if (uses > 0 && uses - stack.getDamageValue() <= NEARLY_WORN_OUT) {
            String id = String.valueOf(BuiltInRegistries.ITEM.getKey(stack.getItem()));
            worn.add(new Worn(stack, new Pockets.Tool(id, stack.getHoverName().getString())));
        }
    }
}
