package com.github.tartaricacid.touhoulittlemaid.ai.agent.tool;

import java.util.LinkedHashMap;
import java.util.Map;

public final class ToolRegister {
    private static final Map<String, ITool<?>> TOOLS = new LinkedHashMap<>();

    private ToolRegister() {}

    public static Map<String, ITool<?>> getAllTools() {
        return TOOLS;
    }
}
