package com.github.tartaricacid.touhoulittlemaid.ai.manager.response;

public record ResponseChat(String chatText, String ttsText) {
    /** The form in which her history keeps it. */
    @Override
    public String toString() {
        return chatText + "---" + ttsText;
    }
}
