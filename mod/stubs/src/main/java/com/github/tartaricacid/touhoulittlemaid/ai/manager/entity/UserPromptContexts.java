package com.github.tartaricacid.touhoulittlemaid.ai.manager.entity;

/** Only the jar of 0.2.0 needs this, and it still runs on the stand-in. */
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
