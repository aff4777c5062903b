package com.github.tartaricacid.touhoulittlemaid.ai.manager.entity;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.summary.HistorySummaryCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.setting.CharacterSetting;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.site.AvailableSites;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMClient;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMMessage;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMSite;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.util.CappedQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** What the game does with a line for a maid, in the game's order. */
public final class MaidAIChatManager {
    public static final int SUMMARY_FROM_TOKENS = 48_000;

    /** Puts the game's context and a line together. Add-ons change this by a mixin. */
    public static BiFunction<String, String, String> withContext = (context, text) -> context + "\n" + text;

    /** Finds the player's count of tokens, and goes on. On Forge that is a call back from the loader. */
    public static Consumer<Runnable> withTokenCount = Runnable::run;

    public final EntityMaid maid;

    public String llmSite = "";
    public String customSetting = "";
    public String chatLanguage = "en_us";
    /** How long her voice service takes, or null for the system's voice, which holds nothing back. */
    public Long voiceMillis;

    public boolean historySummaryRunning;
    /** Is given the rest of a line's way, which an add-on's mixin can put off. */
    public Consumer<Runnable> beforeLine;

    /** It is saved with her. */
    private final CappedQueue<LLMMessage> history = new CappedQueue<>();

    private int lastChatTokenUsage;

    public MaidAIChatManager(EntityMaid maid) {
        this.maid = maid;
    }

    public String getChatLanguage() {
        return chatLanguage;
    }

    public Optional<CharacterSetting> getSetting() {
        return Optional.ofNullable(CharacterSetting.BY_MODEL.get(maid.getModelId()));
    }

    public CappedQueue<LLMMessage> getHistory() {
        return history;
    }

    public void addAssistantHistory(String text) {
        history.add(new LLMMessage("maid", text));
    }

    public void setLastChatTokenUsage(int tokens) {
        lastChatTokenUsage = tokens;
    }

    public LLMSite getLLMSite() {
        LLMSite site = AvailableSites.LLM_SITES.get(llmSite);
        return site == null || !site.enabled() ? AvailableSites.DEFAULT : site;
    }

    /** It is public in the game too, and add-ons pass it prompts of their own. */
    public void chat(String text) {
        withTokenCount.accept(() -> summariseAndChat(text));
    }

    private void summariseAndChat(String text) {
        LLMSite site = getLLMSite();
        if (lastChatTokenUsage >= SUMMARY_FROM_TOKENS && !historySummaryRunning) {
            historySummaryRunning = true;
            site.client().chat(new HistorySummaryCallback(this, () -> tryToChat(text, site)));
        } else {
            tryToChat(text, site);
        }
    }

    private void tryToChat(String text, LLMSite site) {
        LLMClient client = site.client();
        if (customSetting.isBlank() && getSetting().isEmpty()) {
            client.chat(new AutoGenSettingCallback(this)); // The line itself is dropped.
            return;
        }
        if (beforeLine == null) {
            normalChat(text, client);
        } else {
            beforeLine.accept(() -> normalChat(text, client));
        }
    }

    private void normalChat(String text, LLMClient client) {
        List<LLMMessage> messages = new ArrayList<>();
        CharacterSetting persona =
                getSetting().filter(each -> customSetting.isBlank()).orElse(new CharacterSetting(customSetting));
        messages.add(new LLMMessage("system", persona.getSetting(maid, chatLanguage)));
        history.getDeque().descendingIterator().forEachRemaining(messages::add);
        messages.add(new LLMMessage("player", withContext.apply("<context>- Time: 07:00\n</context>", text)));
        history.add(new LLMMessage("player", text));
        client.chat(new LLMCallback(this, messages, false));
    }

    /** With a voice service the bubble waits for the audio, and never comes if her owner has left by then. */
    void speak(String text, long waitingBubble) {
        Runnable show = () -> maid.getChatBubbleManager().addLLMChatText(text, waitingBubble);
        if (voiceMillis == null) {
            maid.level.server.submit(show);
            return;
        }
        CompletableFuture.delayedExecutor(voiceMillis, TimeUnit.MILLISECONDS, maid.level.server)
                .execute(() -> {
                    if (maid.getOwner() != null) {
                        show.run();
                    }
                });
    }
}
