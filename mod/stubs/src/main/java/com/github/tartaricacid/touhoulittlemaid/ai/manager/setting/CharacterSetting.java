package com.github.tartaricacid.touhoulittlemaid.ai.manager.setting;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.HashMap;
import java.util.Map;

/** The persona that a pack gives a model. */
public class CharacterSetting {
    public static final Map<String, CharacterSetting> BY_MODEL = new HashMap<>();

    private final String rawSetting;

    public CharacterSetting(String text) {
        rawSetting = text;
    }

    public String getSetting(EntityMaid maid, String language) {
        return "You are " + rawSetting + " Answer in " + language;
    }
}
