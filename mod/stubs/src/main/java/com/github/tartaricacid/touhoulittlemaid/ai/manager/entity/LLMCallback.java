package com.github.tartaricacid.touhoulittlemaid.ai.manager.entity;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.response.ResponseChat;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMMessage;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.net.http.HttpRequest;
import java.util.List;
import net.minecraft.network.chat.Component;

public class LLMCallback {
    public boolean needAddTools = true;
    public long bubble;

    protected final MaidAIChatManager chat;
    private final List<LLMMessage> messages;

    public LLMCallback(MaidAIChatManager chat, List<LLMMessage> messages, boolean noBubble) {
        this.chat = chat;
        this.messages = messages;
        bubble = noBubble ? 0 : chat.maid.getChatBubbleManager().addThinkingText();
    }

    public EntityMaid getMaid() {
        return chat.maid;
    }

    public List<LLMMessage> getMessages() {
        return messages;
    }

    public long getWaitingChatBubbleId() {
        return bubble;
    }

    public LLMCallback addToolResult(String text, String callId) {
        chat.maid.level.server.checkThread();
        messages.add(new LLMMessage("tool", text));
        chat.getHistory().add(new LLMMessage("tool", text));
        return this;
    }

    public void onSuccess(ResponseChat response) {
        if (response.chatText().isBlank() || response.ttsText().isBlank()) {
            onFailure(null, new IllegalArgumentException("the answer is blank"), 4);
            return;
        }
        chat.addAssistantHistory(response.toString());
        chat.speak(response.chatText(), bubble);
    }

    public void onFailure(HttpRequest request, Throwable error, int code) {
        System.out.println("ERROR the game's request has failed");
        if (chat.maid.getOwner() != null) {
            chat.maid.getOwner().sendSystemMessage(Component.literal("The request failed: " + error.getMessage()));
        }
        chat.maid.getChatBubbleManager().removeChatBubble(bubble);
    }

    public void runOnServerThread(Runnable task) {
        chat.maid.level.server.submit(task);
    }
}
