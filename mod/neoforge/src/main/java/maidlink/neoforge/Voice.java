package maidlink.neoforge;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.MaidAIChatManager;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.UserPromptContexts;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.response.ResponseChat;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.site.AvailableSites;
import com.github.tartaricacid.touhoulittlemaid.ai.service.SerializableSite;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMClient;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMMessage;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMSite;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.openai.LLMOpenAISite;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import maidlink.game.Line;
import maidlink.game.Session;
import maidlink.text.Faults;
import net.minecraft.network.chat.Component;
import net.minecraft.world.entity.LivingEntity;

/**
 * Hears what owners say to their maids. The game posts no event for that, so the mod is one of the sites that an owner
 * can choose in a maid's chat settings, and the game hands it her requests as it would to a model.
 */
final class Voice {
    private static final String SITE = "maidlink";
    /** Nothing can listen on port 0. The game saves the site, and would post to this URL if the mod were removed. */
    private static final String NOWHERE = "http://127.0.0.1:0/maidlink";

    private static final String LENT_PERSONA = "(maidlink)";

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
                return Voice::refuse;
            }
            current.faults.guard("Preparing a chat", current::lendPersonas);
            return callback -> current.faults.guard("Hearing a chat", () -> current.hear(callback));
        }
    }

    private record Turn(LLMCallback callback) implements Line<EntityMaid> {
        @Override
        public void answer(EntityMaid maid, String text) {
            if (maid == callback.getMaid()) {
                callback.onSuccess(new ResponseChat(text, text)); // This also speaks it, if her voice is set up.
            } else {
                Maids.show(maid, text);
            }
        }

        @Override
        public void giveUp(String notice) {
            EntityMaid maid = callback.getMaid();
            maid.getChatBubbleManager().removeChatBubble(callback.getWaitingChatBubbleId());
            LivingEntity owner = maid.getOwner();
            if (owner != null) {
                owner.sendSystemMessage(Component.literal(notice));
            }
        }
    }

    private final Session<EntityMaid> session;
    private final Maids maids;
    private final Faults faults;
    /** Who has the lent persona, and the blank one that she had before. */
    private final Map<MaidAIChatManager, String> lent = new HashMap<>();

    private Site site;

    Voice(Session<EntityMaid> session, Maids maids, Faults faults) {
        this.session = session;
        this.maids = maids;
        this.faults = faults;
    }

    /** A reload or the site editor puts a plain site in its place. Of that, only whether it is enabled is kept. */
    void keepSite() {
        takePersonasBack();
        LLMSite found = AvailableSites.LLM_SITES.get(SITE);
        if (found == null || found != site) {
            site = new Site(this, found == null || found.enabled());
            AvailableSites.LLM_SITES.put(SITE, site);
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
            if (SITE.equals(chat.llmSite) && (chat.customSetting == null || chat.customSetting.isBlank())) {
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
        // Any subclass is housekeeping or an add-on's. After a failed summary the game goes on to the player's line.
        if (callback.getClass() != LLMCallback.class || !callback.needAddTools) {
            refuse(callback);
            return;
        }
        List<LLMMessage> messages = callback.getMessages();
        String text = UserPromptContexts.removeContext(
                messages.get(messages.size() - 1).message());
        EntityMaid maid = callback.getMaid();
        session.engine().heard(maid, text, maid.getAiChatManager().getChatLanguage(), new Turn(callback));
    }

    private static void refuse(LLMCallback callback) {
        callback.onFailure(
                null, new UnsupportedOperationException("maidlink answers only what her owner says to her"), 0);
    }
}
