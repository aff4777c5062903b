package com.github.tartaricacid.touhoulittlemaid.ai.service.llm;

public record LLMMessage(String role, String message) {}
