package com.github.tartaricacid.touhoulittlemaid.ai.service.llm.openai.request;

public class ChatCompletion {
    public static ChatCompletion create() {
        return new ChatCompletion();
    }
}
