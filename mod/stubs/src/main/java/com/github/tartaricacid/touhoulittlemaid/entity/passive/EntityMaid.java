package com.github.tartaricacid.touhoulittlemaid.entity.passive;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.MaidAIChatManager;
import com.github.tartaricacid.touhoulittlemaid.api.task.IMaidTask;
import com.github.tartaricacid.touhoulittlemaid.entity.ai.brain.MaidSchedule;
import com.github.tartaricacid.touhoulittlemaid.entity.chatbubble.ChatBubbleManager;
import java.util.LinkedHashMap;
import java.util.Map;
import net.minecraft.world.entity.LivingEntity;
import net.minecraft.world.entity.TamableAnimal;
import net.minecraft.world.entity.schedule.Activity;

public class EntityMaid extends TamableAnimal {
    public final Map<String, Integer> backpack = new LinkedHashMap<>();
    public String hand;
    public IMaidTask task;
    public MaidSchedule schedule = MaidSchedule.ALL;
    public boolean sitting;
    public boolean following;
    public int cups;

    private MaidAIChatManager chat;
    private ChatBubbleManager bubbles;

    /** Null while he is offline. */
    public LivingEntity getOwner() {
        return level.server.onlinePlayers.get(owner);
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
