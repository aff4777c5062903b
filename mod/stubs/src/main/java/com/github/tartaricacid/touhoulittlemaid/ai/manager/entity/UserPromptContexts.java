package com.github.tartaricacid.touhoulittlemaid.ai.manager.entity;

public final class UserPromptContexts {
    private static final String END = "</context>";

    private UserPromptContexts() {}

    public static String removeContext(String message) {
        int end = message.indexOf(END);
        return message.startsWith("<context>") && end > 0
                ? message.substring(end + END.length()).trim()
                : message;
    }
}
