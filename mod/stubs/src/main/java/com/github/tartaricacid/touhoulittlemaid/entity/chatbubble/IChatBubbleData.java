package com.github.tartaricacid.touhoulittlemaid.entity.chatbubble;

public interface IChatBubbleData {}
