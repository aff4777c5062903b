package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.Map;
import maidlink.game.Needs;
import maidlink.wire.Code;
import maidlink.wire.Outcome;
import net.minecraft.world.entity.LivingEntity;

/** The tool {@code come_to_owner}. The game's teleport checks nothing, so these are the checks of her following him. */
@Extra.Part(Extra.SUMMONS)
final class Summons {
    /** Each try looks at ten random spots near him, and one in about twenty finds none even on flat ground. */
    private static final int TRIES = 3;

    private Summons() {}

    static Outcome perform(EntityMaid maid, Tools tools) {
        LivingEntity owner = maid.getOwner();
        String refusal = refusal(maid, owner);
        if (refusal != null) {
            return Outcome.rejected(refusal);
        }
        for (int i = 0; i < TRIES; i++) {
            if (maid.teleportToOwner(owner)) {
                return follow(maid, tools);
            }
        }
        return Outcome.rejected("She found no safe ground near her owner. Nothing changed");
    }

    private static String refusal(EntityMaid maid, LivingEntity owner) {
        if (owner == null) {
            return "Her owner is not online";
        } else if (!owner.isAlive() || owner.isSpectator()) {
            return "Her owner is " + (owner.isAlive() ? "a spectator" : "dead");
        } else if (owner.level() != maid.level()) {
            return "Her owner is in another dimension, "
                    + String.valueOf(owner.level().dimension().location());
        } else if (maid.canBrainMoving()) {
            return null;
        }
        return Needs.immobile(maid.isMaidInSittingPose(), maid.isSleeping());
    }

    /** In home mode the game would take her back within two seconds. */
    private static Outcome follow(EntityMaid maid, Tools tools) {
        if (maid.isHomeModeEnable()) {
            tools.call(maid, "switch_follow_state", Map.of("follow", true)).poll();
        }
        return maid.isHomeModeEnable()
                ? new Outcome(
                        Code.PARTIAL_OK, "She has come to her owner, but does not follow him, and will go home again")
                : new Outcome(Code.OK, "She is with her owner now, and follows him");
    }
}
