package com.github.tartaricacid.touhoulittlemaid.ai.manager.site;

import com.github.tartaricacid.touhoulittlemaid.ai.service.SerializableSite;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMSite;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.openai.LLMOpenAISite;
import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.mojang.serialization.codecs.RecordCodecBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

public class AvailableSites {
    public static final Map<String, LLMSite> LLM_SITES = new LinkedHashMap<>();
    /** Where a line goes if her own site is missing or disabled. */
    public static final LLMSite DEFAULT = plainSite("deepseek", "https://deepseek.invalid", true);

    private static final Path FILE = Path.of("config/touhou_little_maid/sites/llm.json");

    /** Runs while the mods load, and at {@code /tlm ai_chat reload}. Whatever was not saved is lost. */
    public static void init() {
        LLM_SITES.clear();
        LLM_SITES.put("deepseek", DEFAULT);
        if (!Files.exists(FILE)) {
            return;
        }
        try {
            for (JsonElement each :
                    JsonParser.parseString(Files.readString(FILE)).getAsJsonArray()) {
                JsonObject saved = each.getAsJsonObject();
                String id = saved.get("id").getAsString();
                LLM_SITES.put(
                        id,
                        plainSite(
                                id,
                                saved.get("url").getAsString(),
                                saved.get("enabled").getAsBoolean()));
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    public static void saveSites() {
        List<?> saved = LLM_SITES.values().stream()
                .map(LLMOpenAISite.class::cast)
                .map(site -> Map.of(
                        "id", site.id, "url", site.url, "enabled", RecordCodecBuilder.read(LLMSite::enabled, site)))
                .toList();
        try {
            Files.createDirectories(FILE.getParent());
            Files.writeString(FILE, new Gson().toJson(saved));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** What the game makes of a site when it reads its file, or an operator saves the site's settings. */
    public static LLMSite plainSite(String id, String url, boolean enabled) {
        return new LLMOpenAISite(id, SerializableSite.defaultIcon("openai"), url, enabled, "", Map.of(), List.of());
    }
}
