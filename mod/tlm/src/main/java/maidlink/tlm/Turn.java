package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.response.ResponseChat;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import maidlink.game.Line;
import maidlink.game.Progress;
import maidlink.wire.Code;
import maidlink.wire.Outcome;
import net.minecraft.network.chat.Component;
import net.minecraft.world.entity.LivingEntity;

/** One line of an owner's, which waits for her answer. */
record Turn(LLMCallback callback) implements Line<EntityMaid> {
    private static final long NO_BUBBLE = -1;

    /** Shows a bubble, and a line in her owner's chat. */
    static Outcome show(EntityMaid maid, String text) {
        maid.getChatBubbleManager().addLLMChatText(text, NO_BUBBLE);
        return shown(maid);
    }

    private static Outcome shown(EntityMaid maid) {
        if (maid.getOwner() != null) {
            return Outcome.OK;
        }
        String why = maid.getOwnerUUID() == null ? "she has no owner" : "her owner is offline and will not get it";
        return new Outcome(Code.OK, "She said it, but " + why + ". Only a player near her can have seen the bubble.");
    }

    @Override
    public Progress answer(EntityMaid maid, String text) {
        ResponseChat response = new ResponseChat(text, text);
        // The callback knows only the maid as she was loaded then, and a voice service drops a line for an absent
        // owner.
        if (maid != callback.getMaid() || maid.getOwner() == null) {
            Voice.endThinking(callback);
            maid.getAiChatManager().addAssistantHistory(response.toString());
            return Progress.done(show(maid, text));
        }
        callback.onSuccess(response); // This also speaks it, if her voice is set up.
        return new Progress() {
            /** The game puts her words in the place of the thinking bubble. */
            @Override
            public Outcome poll() {
                return maid.getChatBubbleManager().getChatBubble(callback.getWaitingChatBubbleId()) == null
                        ? shown(maid)
                        : null;
            }

            @Override
            public String unfinished() {
                return "The game has her answer, but shows it only when her voice service has made the audio";
            }
        };
    }

    @Override
    public void giveUp(String notice) {
        Voice.endThinking(callback);
        LivingEntity owner = callback.getMaid().getOwner();
        if (owner != null) {
            owner.sendSystemMessage(Component.literal(notice));
        }
    }
}
