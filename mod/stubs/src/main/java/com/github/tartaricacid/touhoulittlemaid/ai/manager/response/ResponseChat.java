package com.github.tartaricacid.touhoulittlemaid.ai.manager.response;

public record ResponseChat(String chatText, String ttsText) {}
