package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.api.entity.data.TaskDataKey;
import com.github.tartaricacid.touhoulittlemaid.entity.data.TaskDataRegister;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import maidlink.wire.Limits;
import net.minecraft.nbt.CompoundTag;
import net.minecraft.resources.ResourceLocation;

/**
 * Knows who a revived maid was. A revival gives her a new UUID and drops her name tag, and an altar posts no event. But
 * it keeps what add-ons store on her, so each maid is marked there with her UUID and her earlier ones, the newest first.
 * If the mark does not begin with her UUID, she has been revived. Only the game thread uses this.
 */
final class Lives {
    private static final int MOST_UUIDS = 1 + Limits.EARLIER;
    private static final Mark MARK = new Mark();

    /**
     * TLM calls this inside her save and her load with no guard, where an error or a null would lose her. So it uses no
     * codec, and reads what it cannot understand as no mark. Saved worlds hold its name and its layout.
     */
    private static final class Mark implements TaskDataKey<List<UUID>> {
        private final ResourceLocation name = Objects.requireNonNull(ResourceLocation.tryParse("maidlink:lives"));

        @Override
        public ResourceLocation getKey() {
            return name;
        }

        @Override
        public CompoundTag writeSaveData(List<UUID> lives) {
            CompoundTag tag = new CompoundTag();
            for (int i = 0; i < lives.size(); i++) {
                tag.putUUID(Integer.toString(i), lives.get(i));
            }
            return tag;
        }

        @Override
        public List<UUID> readSaveData(CompoundTag tag) {
            List<UUID> lives = new ArrayList<>();
            for (int i = 0; i < MOST_UUIDS && tag.hasUUID(Integer.toString(i)); i++) {
                lives.add(tag.getUUID(Integer.toString(i)));
            }
            return List.copyOf(lives);
        }

        /** Players' clients have no use for it. */
        @Override
        public CompoundTag writeSyncData(List<UUID> lives) {
            return new CompoundTag();
        }
    }

    /** The UUID in the item that a maid is coming out of. It tells of one who died before this mod marked her. */
    private final Map<EntityMaid, UUID> inItem = new WeakHashMap<>();

    /** Call it before a world loads, since TLM drops the data of a key that it does not know. */
    static void register() {
        for (Method method : Mark.class.getMethods()) {
            if (Modifier.isAbstract(method.getModifiers())) {
                throw new IllegalStateException("TLM would call " + method + " on our mark, which lacks it");
            }
        }
        new TaskDataRegister().register(MARK);
    }

    /** TLM has yet to read the item, and would wipe a mark that was set now. */
    void leavingItem(EntityMaid maid, CompoundTag saved) {
        if (saved.hasUUID("UUID")) {
            inItem.put(maid, saved.getUUID("UUID"));
        }
    }

    /** Brings her mark up to date, and gives her earlier UUIDs. It does not touch the world. */
    List<UUID> mark(EntityMaid maid) {
        List<UUID> lives = Objects.requireNonNullElse(maid.getData(MARK), List.of());
        if (lives.isEmpty() || !lives.get(0).equals(maid.getUUID())) {
            lives = Stream.concat(Stream.of(maid.getUUID(), inItem.remove(maid)), lives.stream())
                    .filter(Objects::nonNull)
                    .distinct() // A slab or a photo gives her the same UUID back.
                    .limit(MOST_UUIDS)
                    .toList();
            maid.setData(MARK, lives);
        }
        return lives.subList(1, lives.size());
    }
}
