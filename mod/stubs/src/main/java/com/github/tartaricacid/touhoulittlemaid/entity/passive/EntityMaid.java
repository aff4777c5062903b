package com.github.tartaricacid.touhoulittlemaid.entity.passive;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.MaidAIChatManager;
import com.github.tartaricacid.touhoulittlemaid.api.backpack.IMaidBackpack;
import com.github.tartaricacid.touhoulittlemaid.api.entity.data.TaskDataKey;
import com.github.tartaricacid.touhoulittlemaid.api.task.IMaidTask;
import com.github.tartaricacid.touhoulittlemaid.entity.ai.brain.MaidSchedule;
import com.github.tartaricacid.touhoulittlemaid.entity.chatbubble.ChatBubbleManager;
import com.github.tartaricacid.touhoulittlemaid.entity.data.MaidTaskDataMaps;
import com.github.tartaricacid.touhoulittlemaid.entity.favorability.FavorabilityManager;
import com.github.tartaricacid.touhoulittlemaid.entity.task.TaskManager;
import java.util.HashMap;
import java.util.Map;
import net.minecraft.core.BlockPos;
import net.minecraft.network.chat.Component;
import net.minecraft.world.entity.LivingEntity;
import net.minecraft.world.entity.TamableAnimal;
import net.minecraft.world.entity.schedule.Activity;
import net.minecraft.world.level.Level;
import net.neoforged.neoforge.items.ItemStackHandler;

public class EntityMaid extends TamableAnimal {
    /** The name of each model that the server's packs list: a text, or a key in braces. */
    public static final Map<String, String> MODELS = new HashMap<>();

    public static final IMaidBackpack SMALL_BACKPACK = new IMaidBackpack() {
        @Override
        public int getAvailableMaxContainerIndex() {
            return 12;
        }
    };

    public final MaidTaskDataMaps taskData = new MaidTaskDataMaps();
    public String model;

    public final ItemStackHandler maidInv = new ItemStackHandler(36);
    public final ItemStackHandler hideInv = new ItemStackHandler(1);
    public boolean guiOpening;
    public BlockPos restrictCenter = new BlockPos(0, 0, 0);
    public IMaidTask task;
    public MaidSchedule schedule = MaidSchedule.ALL;
    public boolean sitting;
    public boolean following;
    public int cups;
    public int favorability = 70;
    public int experience;
    public boolean leashed;
    /** Null unless she wears a model of the mod Yes Steve Model. */
    public String ysmModel;

    private final FavorabilityManager favorabilityManager = new FavorabilityManager(this);

    private final SchedulePos home = new SchedulePos();
    private MaidAIChatManager chat;
    private ChatBubbleManager bubbles;

    public EntityMaid() {}

    /** A maid with no owner, who is in no level's list. */
    public EntityMaid(Level level) {
        this.level = level;
        task = TaskManager.getTaskIndex().get(0);
    }

    public boolean isHomeModeEnable() {
        return !following;
    }

    public void setHomeModeEnable(boolean on) {
        following = !on;
    }

    @Override
    public boolean isWithinRestriction() {
        return following || Math.hypot(restrictCenter.getX() - x, restrictCenter.getZ() - z) < 12;
    }

    public ItemStackHandler getMaidInv() {
        level.server.checkThread();
        return maidInv;
    }

    public ItemStackHandler getHideInv() {
        return hideInv;
    }

    public IMaidBackpack getMaidBackpackType() {
        return SMALL_BACKPACK;
    }

    public SchedulePos getSchedulePos() {
        return home;
    }

    /** Null while he is offline. */
    public LivingEntity getOwner() {
        return level.server.onlinePlayers.get(owner);
    }

    @Override
    public Component getName() {
        Component tag = super.getName();
        if (tag != null) {
            return tag;
        }
        // For a model that no pack lists, the game gives this key as a text, which not even a client translates.
        String listed = MODELS.getOrDefault(model, "entity.touhou_little_maid.maid");
        return listed.startsWith("{") && listed.endsWith("}")
                ? Component.translatable(listed.substring(1, listed.length() - 1))
                : Component.literal(listed);
    }

    public String getModelId() {
        return model;
    }

    public boolean isYsmModel() {
        return ysmModel != null;
    }

    public String getYsmModelId() {
        return ysmModel;
    }

    public int getFavorability() {
        return favorability;
    }

    public FavorabilityManager getFavorabilityManager() {
        return favorabilityManager;
    }

    public int getExperience() {
        return experience;
    }

    public boolean isMaidInSittingPose() {
        return sitting;
    }

    @Override
    public boolean isSleeping() {
        return getScheduleDetail() == Activity.REST;
    }

    public boolean canBrainMoving() {
        return !sitting && !isSleeping() && !leashed;
    }

    /** It needs ground near his height, and checks nothing else: she goes to his coordinates in her own dimension. */
    public boolean teleportToOwner(LivingEntity owner) {
        level.server.checkThread();
        if (Math.abs(owner.y - y) > 1) {
            return false;
        }
        x = owner.x + 2;
        z = owner.z + 2;
        return true;
    }

    public <T> T getData(TaskDataKey<T> key) {
        level.server.checkThread();
        return taskData.getData(key);
    }

    public <T> void setData(TaskDataKey<?> key, T value) {
        level.server.checkThread();
        taskData.setData(key, value);
    }

    public IMaidTask getTask() {
        return task;
    }

    public void setTask(IMaidTask task) {
        level.server.checkThread();
        this.task = task;
    }

    public MaidSchedule getSchedule() {
        return schedule;
    }

    public Activity getScheduleDetail() {
        int hour = level.hour();
        return switch (schedule) {
            case ALL -> Activity.WORK;
            case DAY -> hour < 6 || hour >= 22 ? Activity.REST : hour < 18 ? Activity.WORK : Activity.IDLE;
            case NIGHT -> hour < 6 || hour >= 18 ? Activity.WORK : hour < 14 ? Activity.REST : Activity.IDLE;
        };
    }

    public MaidAIChatManager getAiChatManager() {
        if (chat == null) {
            chat = new MaidAIChatManager(this);
        }
        return chat;
    }

    public ChatBubbleManager getChatBubbleManager() {
        if (bubbles == null) {
            bubbles = new ChatBubbleManager(this);
        }
        return bubbles;
    }
}
