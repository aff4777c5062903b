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

    private final MaidAIChatManager chat;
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
        messages.add(new LLMMessage(text));
        chat.history.add("tool: " + text);
        return this;
    }

    public void onSuccess(ResponseChat response) {
        if (response.chatText().isBlank() || response.ttsText().isBlank()) {
            onFailure(null, new IllegalArgumentException("the answer is blank"), 4);
            return;
        }
        chat.history.add("maid: " + response.chatText());
        chat.maid.getChatBubbleManager().addLLMChatText(response.chatText(), bubble);
    }

    public void onFailure(HttpRequest request, Throwable error, int code) {
        if (chat.maid.getOwner() != null) {
            chat.maid.getOwner().sendSystemMessage(Component.literal("The request failed: " + error.getMessage()));
        }
        chat.maid.getChatBubbleManager().removeChatBubble(bubble);
    }
}
