package com.github.tartaricacid.touhoulittlemaid.ai.manager.entity;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.ArrayList;
import java.util.List;

public final class MaidAIChatManager {
    public final EntityMaid maid;
    /** It is saved with her. */
    public final List<String> history = new ArrayList<>();

    public String llmSite = "";
    public String customSetting = "";
    public String chatLanguage = "en_us";

    public MaidAIChatManager(EntityMaid maid) {
        this.maid = maid;
    }

    public String getChatLanguage() {
        return chatLanguage;
    }
}
