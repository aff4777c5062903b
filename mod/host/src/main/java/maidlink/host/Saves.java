package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.MaidAIChatManager;
import com.github.tartaricacid.touhoulittlemaid.entity.ai.brain.MaidSchedule;
import com.github.tartaricacid.touhoulittlemaid.entity.data.MaidTaskDataMaps;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.entity.task.TaskManager;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import net.minecraft.core.BlockPos;
import net.minecraft.nbt.CompoundTag;
import net.minecraft.network.chat.Component;

/** A maid as saved data, in the two parts that the game has, and the file of a saved world. */
final class Saves {
    static final Path WORLD = Path.of("world", "stand-in.dat");
    static final Path BACKUP = Path.of("world", "backup.dat");

    private Saves() {}

    static CompoundTag save(EntityMaid maid) {
        CompoundTag tag = new CompoundTag();
        Map<String, Serializable> values = tag.values;
        tag.putUUID("UUID", maid.uuid);
        values.put("CustomName", maid.name == null ? null : maid.name.getString());
        values.put("Pos", new int[] {maid.x, maid.y, maid.z});
        values.put("Health", maid.health);
        values.put("Owner", maid.owner);
        values.put("Model", maid.model);
        values.put("Task", maid.task.getUid().text());
        values.put("Schedule", maid.schedule);
        values.put("Sitting", maid.sitting);
        values.put("Following", maid.following);
        values.put("Favorability", maid.favorability);
        BlockPos home = maid.getSchedulePos().stayedAt;
        values.put("Home", new int[] {home.getX(), home.getY(), home.getZ()});
        values.put("Things", Things.save(maid));
        MaidAIChatManager chat = maid.getAiChatManager();
        values.put("Chat", new String[] {chat.llmSite, chat.customSetting, chat.chatLanguage});
        values.put("History", Chat.history(maid).toArray(String[]::new));
        maid.taskData.writeSaveData(tag);
        return tag;
    }

    /** What she leaves when she dies. Her things go into the tombstone. */
    static CompoundTag film(EntityMaid maid) {
        CompoundTag tag = save(maid);
        tag.values.keySet().removeAll(List.of("Pos", "Health", "Things"));
        return tag;
    }

    /** The whole of her, as a chunk, a slab or a photo gives it back. */
    static void load(EntityMaid maid, CompoundTag tag) {
        maid.uuid = tag.getUUID("UUID");
        maid.name = tag.values.get("CustomName") instanceof String name ? Component.literal(name) : null;
        if (tag.values.get("Pos") instanceof int[] position) {
            maid.x = position[0];
            maid.y = position[1];
            maid.z = position[2];
        }
        readAdditionalSaveData(maid, tag);
    }

    /** All that a revival reads, which is neither her UUID nor her name tag. */
    static void readAdditionalSaveData(EntityMaid maid, CompoundTag tag) {
        Map<String, Serializable> values = tag.values;
        maid.taskData.readSaveData(tag);
        new MaidTaskDataMaps().readFromServer(maid.taskData.getUpdateTag());
        maid.health = (Float) values.getOrDefault("Health", maid.health);
        maid.owner = (UUID) values.get("Owner");
        maid.model = (String) values.get("Model");
        maid.task = TaskManager.getTaskIndex().stream()
                .filter(task -> task.getUid().text().equals(values.get("Task")))
                .findFirst()
                .orElse(maid.task);
        maid.schedule = (MaidSchedule) values.get("Schedule");
        maid.sitting = (Boolean) values.get("Sitting");
        maid.following = (Boolean) values.get("Following");
        maid.favorability = (Integer) values.getOrDefault("Favorability", maid.favorability);
        if (values.get("Home") instanceof int[] home) {
            maid.getSchedulePos().stayedAt = new BlockPos(home[0], home[1], home[2]);
        }
        maid.getSchedulePos().restrictTo(maid);
        if (values.get("Things") instanceof String[] things) {
            Things.load(maid, things);
        }
        MaidAIChatManager chat = maid.getAiChatManager();
        String[] settings = (String[]) values.get("Chat");
        chat.llmSite = settings[0];
        chat.customSetting = settings[1];
        chat.chatLanguage = settings[2];
        Chat.remember(maid, List.of((String[]) values.get("History")));
    }

    static void write(Path file, CompoundTag world) {
        try {
            Files.createDirectories(file.getParent());
            try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
                out.writeObject(world);
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static CompoundTag read(Path file) {
        try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(file))) {
            return (CompoundTag) in.readObject();
        } catch (IOException | ClassNotFoundException error) {
            throw new IllegalStateException(file + " cannot be read; remove it to start with a new world", error);
        }
    }
}
