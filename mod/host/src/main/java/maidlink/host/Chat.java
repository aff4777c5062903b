package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.AutoGenSettingCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.MaidAIChatManager;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.site.AvailableSites;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMMessage;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMSite;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.openai.LLMOpenAISite;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.network.message.SendUserChatPackage;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The ways in which a request reaches a maid's site, and what an operator can do to the sites. */
final class Chat {
    private static final String SITE = "maidlink";

    private Chat() {}

    static LLMSite plainSite(String id, boolean enabled) {
        return AvailableSites.plainSite(id, "", enabled);
    }

    static void say(EntityMaid maid, String text) {
        SendUserChatPackage.handle(maid, text);
    }

    /** Her last request, to another site, was so long that the game wants a summary before each line. */
    static void sayAfterSummary(EntityMaid maid, String text) {
        maid.getAiChatManager().setLastChatTokenUsage(MaidAIChatManager.SUMMARY_FROM_TOKENS);
        say(maid, text);
    }

    /** An add-on that asks her site for something of its own, and shows the thinking bubble meanwhile. */
    static void askAsAddOn(EntityMaid maid, String text) {
        MaidAIChatManager chat = maid.getAiChatManager();
        List<LLMMessage> messages = List.of(new LLMMessage("player", text));
        chat.getLLMSite().client().chat(new LLMCallback(chat, messages, false) {});
        chat.getLLMSite().client().chat(new LLMCallback(chat, messages, false));
        LLMCallback fromAnotherThread = new LLMCallback(chat, messages, false);
        CompletableFuture.runAsync(
                        () -> chat.getLLMSite().client().chat(fromAnotherThread), work -> new Thread(work).start())
                .join();
    }

    static void askForPersona(EntityMaid maid) {
        MaidAIChatManager chat = maid.getAiChatManager();
        chat.getLLMSite().client().chat(new AutoGenSettingCallback(chat));
    }

    /** Her saved history, the oldest first. */
    static List<String> history(EntityMaid maid) {
        List<String> lines = new ArrayList<>();
        maid.getAiChatManager()
                .getHistory()
                .getDeque()
                .forEach(each -> lines.add(0, each.role() + ": " + each.message()));
        return lines;
    }

    /** Takes what {@link #history} gave. */
    static void remember(EntityMaid maid, List<String> lines) {
        for (String line : lines) {
            String[] parts = line.split(": ", 2);
            maid.getAiChatManager().getHistory().add(new LLMMessage(parts[0], parts[1]));
        }
    }

    static void operate(String action) {
        switch (action) {
            case "delete" -> AvailableSites.LLM_SITES.remove(SITE);
            case "enable", "disable" ->
                ((LLMOpenAISite) AvailableSites.LLM_SITES.get(SITE)).enabled = action.equals("enable");
            case "reload" -> AvailableSites.init();
            default -> throw new IllegalArgumentException("an operator can delete, enable, disable or reload");
        }
        AvailableSites.saveSites();
        sendSites();
    }

    /** The game goes through the live map on a network thread. Here that takes several ticks, so a race always shows. */
    private static void sendSites() {
        Iterator<LLMSite> sites = AvailableSites.LLM_SITES.values().iterator();
        CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS, Runnable::run)
                .execute(() -> {
                    try {
                        sites.next();
                        System.out.println("the operator got the sites");
                    } catch (ConcurrentModificationException error) {
                        System.out.println("the operator was disconnected");
                    }
                });
    }
}
