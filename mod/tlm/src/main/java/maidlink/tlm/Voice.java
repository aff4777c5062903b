package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.MaidAIChatManager;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.summary.HistorySummaryCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.response.ResponseChat;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.site.AvailableSites;
import com.github.tartaricacid.touhoulittlemaid.ai.service.SerializableSite;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMClient;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMSite;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.openai.LLMOpenAISite;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import maidlink.game.Session;
import maidlink.text.Faults;
import maidlink.text.Log;

/**
 * Hears what owners say to their maids. The game posts no event for that, so the mod is one of the sites that an owner
 * can choose in a maid's chat settings, and the game hands it her requests as it would to a model.
 */
final class Voice {
    private static final String SITE = "maidlink";
    /** Nothing can listen on port 0. The site is saved, and the game posts to this URL once the mod is removed. */
    private static final String NOWHERE = "http://127.0.0.1:0/maidlink";

    static final String LENT_PERSONA = "(maidlink)";
    private static final String TLM = "com.github.tartaricacid.touhoulittlemaid.";

    /** It keeps the type "openai", because a client without this mod could not read a site of a new type. */
    private static final class Site extends LLMOpenAISite {
        /** Null once its server has stopped. The game's list of sites outlives the server. */
        volatile Voice voice;

        Site(Voice voice, boolean enabled) {
            super(
                    SITE,
                    SerializableSite.defaultIcon("openai"),
                    NOWHERE,
                    enabled,
                    "",
                    new HashMap<>(),
                    List.of(new ModelEntry(SITE)));
            this.voice = voice;
        }

        @Override
        public LLMClient client() {
            Voice current = voice;
            if (current == null || !current.session.isGameThread()) {
                return callback -> callback.runOnServerThread(() -> endThinking(callback));
            }
            current.faults.guard("Preparing a chat", current::lendPersonas);
            return callback -> current.faults.guard("Hearing a chat", () -> current.hear(callback));
        }
    }

    private final Session<EntityMaid> session;
    private final Maids maids;
    private final Log log;
    private final Faults faults;
    /** Who has the lent persona, and the blank one that she had before. */
    private final Map<MaidAIChatManager, String> lent = new HashMap<>();

    /** The maids whose owner's line comes next, from the server's queue of tasks. */
    private final Set<EntityMaid> afterSummary = Collections.newSetFromMap(new WeakHashMap<>());

    /** Null before the first look, and while an operator has it deleted. */
    private Site site;

    private boolean toldOfAddOn;

    Voice(Session<EntityMaid> session, Maids maids, Log log, Faults faults) {
        this.log = log;
        this.session = session;
        this.maids = maids;
        this.faults = faults;
    }

    /**
     * Adds the site, while no player is there yet. It is saved at once: for a maid whose site is missing, as ours would
     * be without the mod, the game sends her line and her history to its default site.
     */
    void start() {
        if (!AvailableSites.LLM_SITES.containsKey(SITE)) {
            AvailableSites.LLM_SITES.put(SITE, new Site(this, true));
            faults.guard("Saving the site maidlink", () -> AvailableSites.saveSites());
        }
        keepSite();
    }

    /**
     * A reload or the site editor puts a plain site in its place. Of that, only whether it is enabled is kept. A site
     * that is deleted is not added again, also because a network thread goes through this map after each edit, and
     * would fail if it grew.
     */
    void keepSite() {
        takePersonasBack();
        LLMSite found = AvailableSites.LLM_SITES.get(SITE);
        if (found == site) {
            return;
        }
        site = found == null ? null : new Site(this, found.enabled());
        if (site != null) {
            AvailableSites.LLM_SITES.put(SITE, site);
        } else {
            log.warn(
                    "The site maidlink has been deleted. Until the server starts again, the game sends what is said to its maids to its default site, DeepSeek.",
                    null);
        }
    }

    void stop() {
        takePersonasBack();
        if (site != null) {
            site.voice = null;
        }
    }

    /**
     * For a maid with no persona the game drops the player's line, and asks for a persona instead. It asks for the
     * client just before it looks, without saying for whom. So every such maid of this site has a persona from then
     * until the request arrives, within the same call, and nothing of it is ever saved.
     */
    private void lendPersonas() {
        maids.forEachMaid(maid -> {
            MaidAIChatManager chat = maid.getAiChatManager();
            if (isHers(maid) && (chat.customSetting == null || chat.customSetting.isBlank())) {
                lent.put(chat, chat.customSetting);
                chat.customSetting = LENT_PERSONA;
            }
        });
    }

    private void takePersonasBack() {
        if (!lent.isEmpty()) {
            lent.forEach((chat, blank) -> {
                if (LENT_PERSONA.equals(chat.customSetting)) {
                    chat.customSetting = blank;
                }
            });
            lent.clear();
        }
    }

    private void hear(LLMCallback callback) {
        takePersonasBack();
        EntityMaid maid = callback.getMaid();
        MaidAIChatManager chat = maid.getAiChatManager();
        String caller = caller();
        boolean fromPacket = caller.startsWith(TLM + "network.");
        boolean fromQueue = caller.startsWith("java.") || caller.startsWith("net.minecraft.");
        if (callback instanceof HistorySummaryCallback) {
            if (fromPacket) {
                afterSummary.add(maid);
            }
            // With a blank summary the game keeps her history and goes on to the line. A failure would log an error.
            chat.setLastChatTokenUsage(0); // Or it would ask again before each line.
            callback.onSuccess(new ResponseChat("", ""));
        } else if (callback.getClass() == LLMCallback.class
                && callback.needAddTools
                && (fromPacket || fromQueue && afterSummary.remove(maid))) {
            // Her history has just got the bare line. In the request, add-ons put text of their own around it.
            String text = chat.getHistory().getDeque().getFirst().message();
            session.engine().heard(maid, text, chat.getChatLanguage(), new Turn(callback));
        } else {
            // It gets no answer at all, since the game shows a failure to her owner in red, and logs an error.
            endThinking(callback);
            if (!toldOfAddOn) {
                toldOfAddOn = true;
                log.info(
                        "The site maidlink answers only what an owner says in her chat screen, and ignores a request from "
                                + caller + ". This is logged only once.");
            }
        }
    }

    /**
     * The class that called the game's AI code. Add-ons pass prompts of their own to the very method that takes a
     * player's line, in his name, so nothing else tells the two apart.
     */
    private static String caller() {
        return StackWalker.getInstance().walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                .dropWhile(name -> name.startsWith(Voice.class.getName()) || name.equals(Faults.class.getName()))
                .dropWhile(name -> name.startsWith(TLM + "ai.") || Loader.WITHIN_CHAT.contains(name))
                .findFirst()
                .orElse(""));
    }

    /** Whether her owner has chosen this site for her. */
    static boolean isHers(EntityMaid maid) {
        return SITE.equals(maid.getAiChatManager().llmSite);
    }

    static void endThinking(LLMCallback callback) {
        if (callback.getWaitingChatBubbleId() != 0) {
            callback.getMaid().getChatBubbleManager().removeChatBubble(callback.getWaitingChatBubbleId());
        }
    }
}
