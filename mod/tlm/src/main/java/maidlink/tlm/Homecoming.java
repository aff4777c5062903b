package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.SchedulePos;
import com.github.tartaricacid.touhoulittlemaid.util.TeleportHelper;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import maidlink.game.Needs;
import maidlink.wire.Code;
import maidlink.wire.Outcome;
import net.minecraft.core.BlockPos;

/**
 * The tool {@code go_home}. The game's own way to home mode first moves her home to where she stands, unless a compass
 * has set it. This keeps the points that she has, which the game leaves alone while she follows.
 */
@Extra.Part(Extra.HOME)
final class Homecoming {
    /** As many as the game makes. Each is one random spot, up to {@link #REACH} blocks from her point. */
    private static final int TRIES = 10;

    private static final int REACH = 3;

    private Homecoming() {}

    static Outcome perform(EntityMaid maid, Tools tools) {
        boolean stayed = maid.isHomeModeEnable();
        SchedulePos home = maid.getSchedulePos();
        if (!stayed && !home.isConfigured() && isUnset(home.getWorkPos())) {
            return Outcome.rejected("She has no home yet. Nothing changed");
        } else if (!Objects.equals(home.getDimension(), maid.level().dimension().location())) {
            return Outcome.rejected("Her home is in another dimension, " + String.valueOf(home.getDimension()));
        } else if (stayed && maid.isWithinRestriction()) {
            return new Outcome(Code.NO_CHANGE, "She is at home already");
        } else if (!maid.canBrainMoving()) {
            return Outcome.rejected(Needs.immobile(maid.isMaidInSittingPose(), maid.isSleeping()));
        } else if (!Stream.of(home.getWorkPos(), home.getIdlePos(), home.getSleepPos())
                .allMatch(point -> isLoaded(maid, point))) {
            return Outcome.rejected("Her home is not loaded, since no player is near it. Nothing changed");
        }
        maid.setHomeModeEnable(true);
        home.restrictTo(maid);
        for (int i = 0; i < TRIES; i++) {
            if (TeleportHelper.teleportToRestrictCenter(maid)) {
                return new Outcome(Code.OK, "She is at home now, and stays there");
            }
        }
        if (!stayed) {
            tools.call(maid, "switch_follow_state", Map.of("follow", true)).poll();
        }
        return maid.isHomeModeEnable() == stayed
                ? Outcome.rejected("She found no safe ground at her home. Nothing changed")
                : new Outcome(Code.PARTIAL_OK, "She found no safe ground at her home yet, and has stopped following");
    }

    private static boolean isUnset(BlockPos point) {
        return point == null || point.getX() == 0 && point.getY() == 0 && point.getZ() == 0;
    }

    /** The teleport reads blocks around the point, and would make the game thread wait for a chunk that is not loaded. */
    private static boolean isLoaded(EntityMaid maid, BlockPos point) {
        boolean loaded = point != null;
        for (int x = -REACH; loaded && x <= REACH; x += 2 * REACH) {
            for (int z = -REACH; loaded && z <= REACH; z += 2 * REACH) {
                loaded = maid.level().isLoaded(new BlockPos(point.getX() + x, point.getY(), point.getZ() + z));
            }
        }
        return loaded;
    }
}
