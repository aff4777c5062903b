package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.MaidAIChatManager;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.response.ResponseChat;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.site.AvailableSites;
import com.github.tartaricacid.touhoulittlemaid.ai.service.SerializableSite;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMClient;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMMessage;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMSite;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.openai.LLMOpenAISite;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.net.http.HttpRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What the game does with a line that an owner says to his maid, in the game's order. */
final class Chat {
    private static final LLMSite FALLBACK = plainSite("deepseek", true);

    private Chat() {}

    /** What the game makes of a site when it reads its file again, or an operator saves the site's settings. */
    static LLMSite plainSite(String id, boolean enabled) {
        return new LLMOpenAISite(id, SerializableSite.defaultIcon("openai"), "", enabled, "", Map.of(), List.of());
    }

    static void say(EntityMaid maid, String text) {
        MaidAIChatManager chat = maid.getAiChatManager();
        LLMClient client = site(chat).client();
        if (chat.customSetting.isBlank()) {
            client.chat(personaRequest(chat)); // The line itself is dropped.
            return;
        }
        List<LLMMessage> messages = new ArrayList<>();
        messages.add(new LLMMessage("You are " + chat.customSetting));
        chat.history.forEach(earlier -> messages.add(new LLMMessage(earlier)));
        messages.add(new LLMMessage("<context>- Time: 07:00\n</context>\n" + text));
        chat.history.add("player: " + text);
        client.chat(new LLMCallback(chat, messages, false));
    }

    /** When her history is long, the game first asks for a summary, and goes on to the line however that ends. */
    static void sayAfterSummary(EntityMaid maid, String text) {
        MaidAIChatManager chat = maid.getAiChatManager();
        LLMCallback request = new LLMCallback(chat, List.of(new LLMMessage("Summarise her history")), true) {
            @Override
            public void onSuccess(ResponseChat summary) {
                chat.history.clear();
                say(maid, text);
            }

            @Override
            public void onFailure(HttpRequest request, Throwable error, int code) {
                say(maid, text);
            }
        };
        request.needAddTools = false;
        site(chat).client().chat(request);
    }

    /** An add-on that asks her site for something of its own, with the tools on. */
    static void askAsAddOn(EntityMaid maid, String text) {
        MaidAIChatManager chat = maid.getAiChatManager();
        site(chat).client().chat(new LLMCallback(chat, List.of(new LLMMessage(text)), true) {});
    }

    static void askForPersona(EntityMaid maid) {
        MaidAIChatManager chat = maid.getAiChatManager();
        site(chat).client().chat(personaRequest(chat));
    }

    private static LLMCallback personaRequest(MaidAIChatManager chat) {
        LLMCallback request = new LLMCallback(chat, List.of(new LLMMessage("Write her a persona")), true) {
            @Override
            public void onSuccess(ResponseChat persona) {
                chat.customSetting = persona.chatText();
            }
        };
        request.needAddTools = false;
        return request;
    }

    private static LLMSite site(MaidAIChatManager chat) {
        LLMSite site = AvailableSites.LLM_SITES.get(chat.llmSite);
        return site == null || !site.enabled() ? FALLBACK : site;
    }
}
