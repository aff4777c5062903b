package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.List;
import maidlink.game.Content;
import maidlink.game.Content.Builder.Source;
import net.minecraft.world.item.ItemStack;

/** The category that tells whether she can go on working. */
@Extra.Part(Extra.ROOM)
final class Room {
    /** Few texts occur, and making one costs more than counting the slots. */
    private static final String[][] TEXTS = new String[37][37];

    private Room() {}

    static void list(Content.Builder<EntityMaid> content) {
        List<Source<EntityMaid>> items = List.of(
                new Source<>("maidlink_free_slots", "Free backpack slots", Room::freeSlots),
                new Source<>("maidlink_uses_left", "Uses left of main-hand item", Room::usesLeft));
        content.category(
                "maidlink_work",
                "Room in her backpack, and the wear of what she holds",
                false,
                items,
                Contexts.PATIENT_MS);
    }

    /** She always has 36 slots, of which her backpack opens only the first. */
    private static String freeSlots(EntityMaid maid) {
        int slots = maid.getMaidBackpackType().getAvailableMaxContainerIndex();
        int free = 0;
        for (int slot = 0; slot < slots; slot++) {
            free += maid.getMaidInv().getStackInSlot(slot).isEmpty() ? 1 : 0;
        }
        if (TEXTS[free][slots] == null) {
            TEXTS[free][slots] = free + " of " + slots;
        }
        return TEXTS[free][slots];
    }

    private static String usesLeft(EntityMaid maid) {
        ItemStack held = maid.getMainHandItem();
        int uses = held.getMaxDamage();
        return uses <= 0 ? "None" : uses - held.getDamageValue() + " of " + uses;
    }
}
