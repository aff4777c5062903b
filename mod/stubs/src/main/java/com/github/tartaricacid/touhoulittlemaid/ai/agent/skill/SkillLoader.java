package com.github.tartaricacid.touhoulittlemaid.ai.agent.skill;

import java.util.LinkedHashMap;
import java.util.Map;

public class SkillLoader {
    /** Reloading the data packs changes it. */
    public static final Map<String, SkillInstance> SKILLS = new LinkedHashMap<>();

    public static Map<String, SkillInstance> getAllSkills() {
        return new LinkedHashMap<>(SKILLS);
    }
}
