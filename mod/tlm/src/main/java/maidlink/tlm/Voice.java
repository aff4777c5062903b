package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.MaidAIChatManager;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.summary.HistorySummaryCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.response.ResponseChat;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.site.AvailableSites;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMClient;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMSite;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import maidlink.game.Notice;
import maidlink.game.Session;
import maidlink.text.Faults;
import maidlink.text.Log;

/**
 * Hears what owners say to their maids. The game posts no event for that, so the mod is one of the sites that an owner
 * can choose in a maid's chat settings, and the game hands it her requests as it would to a model.
 */
final class Voice {
    static final String LENT_PERSONA = "(maidlink)";
    private static final String TLM = "com.github.tartaricacid.touhoulittlemaid.";
    private static final String PACKETS = TLM + "network.";

    /** After a deletion a network thread goes through the sites, and would fail if they grew. It is done by then. */
    private static final int TICKS_TO_RESTORE = 10;

    private final Session<EntityMaid> session;
    private final Maids maids;
    private final Log log;
    private final Faults faults;
    /** Who has the lent persona, and the blank one that she had before. */
    private final Map<MaidAIChatManager, String> lent = new HashMap<>();

    /** The maids whose owner's line comes next, from the server's queue of tasks. */
    private final Set<EntityMaid> afterSummary = Collections.newSetFromMap(new WeakHashMap<>());

    /** The maids whose owner's line an add-on has held back in this tick, each with the add-on's own request. */
    private final Map<EntityMaid, LLMCallback> held = new HashMap<>();
    /** Those whose line has been heard in this tick. */
    private final Set<EntityMaid> heardNow = new HashSet<>();

    /** Null before the first look. */
    private Site site;

    private int ticksMissing;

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
        if (!AvailableSites.LLM_SITES.containsKey(Site.NAME)) {
            addSite(true);
        }
        keepSite();
    }

    private void addSite(boolean on) {
        site = new Site(this, on);
        AvailableSites.LLM_SITES.put(Site.NAME, site);
        faults.guard("Saving the site maidlink", () -> AvailableSites.saveSites());
    }

    void tick() {
        takePersonasBack();
        keepSite();
        heardNow.clear();
        if (!held.isEmpty()) {
            List<LLMCallback> lost = List.copyOf(held.values());
            held.clear();
            lost.forEach(each -> refuse(each, Notice.HELD_BACK));
        }
    }

    /** A reload or the site editor puts a plain site in its place. Of that, only whether it is enabled is kept. */
    private void keepSite() {
        LLMSite found = AvailableSites.LLM_SITES.get(Site.NAME);
        ticksMissing = found == null ? ticksMissing + 1 : 0;
        if (found != null && found != site) {
            site = new Site(this, found instanceof Site ours ? ours.isOn() : found.enabled());
            AvailableSites.LLM_SITES.put(Site.NAME, site);
        } else if (ticksMissing >= TICKS_TO_RESTORE) {
            addSite(false);
            log.warn(
                    "The site maidlink was deleted, and is back as a disabled one. Without it, the game would send what is said to its maids to DeepSeek.",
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

    LLMClient client(Site asked) {
        if (!session.isGameThread()) {
            return Voice::ignore;
        }
        faults.guard("Preparing a chat", this::lendPersonas);
        return callback -> faults.guard("Hearing a chat", () -> hear(callback, asked.isOn()));
    }

    private void hear(LLMCallback callback, boolean isOn) {
        takePersonasBack();
        EntityMaid maid = callback.getMaid();
        MaidAIChatManager chat = maid.getAiChatManager();
        String caller = caller();
        boolean fromPacket = caller.startsWith(PACKETS);
        boolean fromQueue = caller.startsWith("java.") || caller.startsWith("net.minecraft.");
        boolean isPlain = callback.getClass() == LLMCallback.class && callback.needAddTools;
        if (callback instanceof HistorySummaryCallback) {
            if (fromPacket) {
                afterSummary.add(maid);
            }
            // With a blank summary the game keeps her history and goes on to the line. A failure would log an error.
            chat.setLastChatTokenUsage(0); // Or it would ask again before each line.
            callback.onSuccess(new ResponseChat("", ""));
        } else if (isPlain && (fromPacket || fromQueue && afterSummary.remove(maid) || held.containsKey(maid))) {
            hearLine(callback, isOn);
        } else if (isAnAddOnsQuestion(callback) && lineComesAfter(maid)) {
            release(callback);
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

    private void hearLine(LLMCallback callback, boolean isOn) {
        EntityMaid maid = callback.getMaid();
        MaidAIChatManager chat = maid.getAiChatManager();
        held.remove(maid);
        heardNow.add(maid);
        if (isOn) {
            // Her history has just got the bare line. In the request, add-ons put text of their own around it.
            String text = chat.getHistory().getDeque().getFirst().message();
            session.engine().heard(maid, text, chat.getChatLanguage(), new Turn(callback));
        } else {
            refuse(callback, Notice.SITE_OFF);
        }
    }

    /**
     * Self-Talk holds an owner's line back while it asks her site for keywords. When that request fails it says nothing,
     * and resumes the line at once.
     */
    private void release(LLMCallback question) {
        endThinking(question);
        held.put(question.getMaid(), question);
        question.onFailure(null, new UnsupportedOperationException("the site maidlink has no model"), 0);
    }

    private static boolean isAnAddOnsQuestion(LLMCallback callback) {
        return !callback.needAddTools && !callback.getClass().getName().startsWith(TLM);
    }

    /** Whether her owner's line is on its way, and has not reached the site yet. */
    private boolean lineComesAfter(EntityMaid maid) {
        return !held.containsKey(maid) && !heardNow.contains(maid) && (afterSummary.remove(maid) || isWithinPacket());
    }

    private static boolean isWithinPacket() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(each -> each.getClassName().startsWith(PACKETS)));
    }

    private void refuse(LLMCallback callback, Notice why) {
        EntityMaid maid = callback.getMaid();
        new Turn(callback)
                .giveUp(why.text(
                        maid.getAiChatManager().getChatLanguage(),
                        maids.identity(maid).name()));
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
        return Site.NAME.equals(maid.getAiChatManager().llmSite);
    }

    /** For a request from another thread, or after the server has stopped. */
    static void ignore(LLMCallback callback) {
        callback.runOnServerThread(() -> endThinking(callback));
    }

    static void endThinking(LLMCallback callback) {
        if (callback.getWaitingChatBubbleId() != 0) {
            callback.getMaid().getChatBubbleManager().removeChatBubble(callback.getWaitingChatBubbleId());
        }
    }
}
