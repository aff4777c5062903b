package com.github.tartaricacid.touhoulittlemaid.ai.service.llm.openai;

import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMClient;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMSite;
import java.util.List;
import java.util.Map;
import net.minecraft.resources.ResourceLocation;

public class LLMOpenAISite implements LLMSite {
    public record ModelEntry(String name) {}

    public final String id;
    public final String url;
    public final String secretKey;
    public final List<ModelEntry> models;

    public boolean enabled;

    public LLMOpenAISite(
            String id,
            ResourceLocation icon,
            String url,
            boolean enabled,
            String secretKey,
            Map<String, String> headers,
            List<ModelEntry> models) {
        this.id = id;
        this.url = url;
        this.enabled = enabled;
        this.secretKey = secretKey;
        this.models = models;
    }

    public String getApiType() {
        return "openai";
    }

    @Override
    public boolean enabled() {
        return enabled;
    }

    /** The real client would post the request to the URL. */
    @Override
    public LLMClient client() {
        return callback -> System.out.println("the game's own AI is asked, at the site " + id + ", " + url);
    }
}
