package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.site.AvailableSites;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.openai.LLMOpenAISite;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.google.gson.Gson;
import com.mojang.serialization.codecs.RecordCodecBuilder;
import java.util.LinkedHashMap;
import java.util.Map;

/** The truth about the world as one line of JSON, for tests to hold the mirror against. */
final class Dump {
    private Dump() {}

    static String of(World world) {
        Map<String, Object> maids = new LinkedHashMap<>();
        for (EntityMaid maid : world.maids) {
            if (World.isLoaded(maid)) {
                maids.put(maid.uuid.toString(), maid(maid));
            }
        }
        Map<String, Object> calls = new LinkedHashMap<>();
        Contexts.ITEMS.forEach((key, item) -> calls.put(key, item.calls));
        Map<String, Object> dump = new LinkedHashMap<>(Map.of("maids", maids, "calls", calls, "tick", world.tick));
        if (AvailableSites.LLM_SITES.get("maidlink") instanceof LLMOpenAISite site) {
            dump.put(
                    "site",
                    Map.of(
                            "type",
                            site.getApiType(),
                            "url",
                            site.url,
                            "secret",
                            site.secretKey,
                            "models",
                            site.models.size(),
                            "enabled",
                            RecordCodecBuilder.read(LLMOpenAISite::enabled, site)));
        }
        return new Gson().toJson(dump);
    }

    private static Map<String, Object> maid(EntityMaid maid) {
        Map<String, String> values = new LinkedHashMap<>();
        Contexts.ITEMS.forEach((key, item) -> {
            if (!item.category.equals("faulty")) {
                values.put(key, item.getter.apply(maid));
            }
        });
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", maid.getName().onClient());
        fields.put("tagged", maid.name != null);
        fields.put("owner", maid.owner);
        fields.put("values", values);
        fields.put("persona", maid.getAiChatManager().customSetting);
        fields.put("history", Chat.history(maid));
        fields.put("thinking", maid.getChatBubbleManager().thinking.size());
        return fields;
    }
}
