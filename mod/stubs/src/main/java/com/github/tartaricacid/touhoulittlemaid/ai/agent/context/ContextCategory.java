package com.github.tartaricacid.touhoulittlemaid.ai.agent.context;

public record ContextCategory(String id, String summary, boolean isPromptContext) {}
