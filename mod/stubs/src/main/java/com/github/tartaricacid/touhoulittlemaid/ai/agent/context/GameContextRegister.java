package com.github.tartaricacid.touhoulittlemaid.ai.agent.context;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

public final class GameContextRegister {
    private static final Map<String, IMaidContext> CONTEXTS = new LinkedHashMap<>();
    private static final Map<String, ContextCategory> CATEGORIES = new LinkedHashMap<>();
    private static final Map<String, List<String>> KEYS = new HashMap<>();

    private GameContextRegister() {}

    public static void add(ContextCategory category, String key, IMaidContext context) {
        CATEGORIES.put(category.id(), category);
        KEYS.computeIfAbsent(category.id(), absent -> new ArrayList<>()).add(key);
        CONTEXTS.put(key, context);
    }

    public static List<ContextCategory> allPromptCategories() {
        return CATEGORIES.values().stream()
                .filter(ContextCategory::isPromptContext)
                .toList();
    }

    public static List<ContextCategory> allToolCategories() {
        return CATEGORIES.values().stream()
                .filter(category -> !category.isPromptContext())
                .toList();
    }

    public static List<String> getContextKeys(String category) {
        return List.copyOf(KEYS.get(category));
    }

    /** One getter that throws fails the whole category. */
    public static List<String> getContext(String category, EntityMaid maid) {
        List<String> lines = new ArrayList<>();
        for (String key : KEYS.get(category)) {
            lines.add(
                    "- " + CONTEXTS.get(key).label() + ": " + CONTEXTS.get(key).getValue(maid));
        }
        return lines;
    }
}
