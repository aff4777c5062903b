package com.github.tartaricacid.touhoulittlemaid.entity.chatbubble;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.HashSet;
import java.util.Set;

/** Prints what a player would see. */
public class ChatBubbleManager {
    public final Set<Long> thinking = new HashSet<>();

    private final EntityMaid maid;
    private long last;

    public ChatBubbleManager(EntityMaid maid) {
        this.maid = maid;
    }

    public long addThinkingText() {
        System.out.println("thinking " + maid.getName().onClient());
        thinking.add(++last);
        return last;
    }

    public void removeChatBubble(long bubble) {
        thinking.remove(bubble);
    }

    public void addLLMChatText(String text, long bubbleToRemove) {
        removeChatBubble(bubbleToRemove);
        System.out.println("bubble " + maid.getName().onClient() + ": " + text);
    }

    /** Null once it is gone. */
    public IChatBubbleData getChatBubble(long bubble) {
        return thinking.contains(bubble) ? new IChatBubbleData() {} : null;
    }
}
