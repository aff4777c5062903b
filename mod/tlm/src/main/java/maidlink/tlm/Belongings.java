package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.api.event.MaidWirelessIOEvent;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.inventory.container.AbstractMaidContainer;
import java.util.List;
import java.util.function.Supplier;
import maidlink.game.Holdings;
import maidlink.game.Pockets;
import net.minecraft.core.registries.BuiltInRegistries;
import net.minecraft.world.item.Item;
import net.minecraft.world.item.ItemStack;

/** One maid's hands and backpack. It uses none of the game's helpers that search them, since those can move items. */
@Extra.Part(Extra.GATHERING)
final class Belongings implements Pockets {
    private final EntityMaid maid;
    private final Supplier<List<Tool>> broken;

    private Belongings(EntityMaid maid) {
        this.maid = maid;
        broken = Extra.WEAR.isOn() ? new Wear(maid) : List::of;
    }

    static void watch(Listeners.Running now, EntityMaid maid) {
        now.watch().add(maid, new Belongings(maid));
    }

    /** The wireless bauble posts its event, and then moves items between her and a chest. */
    static void passTo(Listeners glue) {
        ScreenHooks.passTo(glue);
        glue.on(MaidWirelessIOEvent.MaidToChest.class, (now, event) -> now.watch()
                .excuse(event.getMaid()));
        glue.on(MaidWirelessIOEvent.ChestToMaid.class, (now, event) -> now.watch()
                .excuse(event.getMaid()));
    }

    static void screenChanged(Listeners.Running now, Object menu) {
        if (menu instanceof AbstractMaidContainer hers) {
            now.watch().screenChanged(hers.getMaid());
        }
    }

    @Override
    public int read(Holdings holdings) {
        note(maid.getMainHandItem(), holdings);
        note(maid.getOffhandItem(), holdings);
        note(maid.getHideInv().getStackInSlot(0), holdings); // What a hand held waits here while she eats.
        int slots = maid.getMaidBackpackType().getAvailableMaxContainerIndex();
        int free = 0;
        for (int slot = 0; slot < slots; slot++) {
            free += note(maid.getMaidInv().getStackInSlot(slot), holdings) ? 1 : 0;
        }
        return free;
    }

    /** Says whether it is empty. */
    private static boolean note(ItemStack stack, Holdings holdings) {
        boolean empty = stack.isEmpty();
        holdings.slot(empty ? null : stack.getItem(), empty ? 0 : stack.getCount());
        return empty;
    }

    @Override
    public String id(Object item) {
        return String.valueOf(BuiltInRegistries.ITEM.getKey((Item) item));
    }

    @Override
    public List<Tool> broken() {
        return broken.get();
    }

    @Override
    public boolean isScreenOpen() {
        return maid.guiOpening;
    }

    @Override
    public boolean isUsingItem() {
        return maid.isUsingItem();
    }
}
