package com.github.tartaricacid.touhoulittlemaid.ai.manager.site;

import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMSite;
import java.util.LinkedHashMap;
import java.util.Map;

public class AvailableSites {
    public static final Map<String, LLMSite> LLM_SITES = new LinkedHashMap<>();
}
