package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.api.event.MaidTaskEnableEvent;
import com.github.tartaricacid.touhoulittlemaid.api.task.IMaidTask;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.SchedulePos;
import java.util.Map;
import java.util.Objects;
import net.minecraft.core.BlockPos;

/** The checks that the game makes when a player uses her screen, and that its tools skip. */
final class Screen {
    private static final String IDLE = "touhou_little_maid:idle";
    private static final int HOME_WITHIN_BLOCKS = 32;

    private Screen() {}

    /** Why she may not take this command, or null. */
    static String refusal(EntityMaid maid, String tool, Map<String, Object> args) {
        if (maid.getOwnerUUID() == null) {
            return "She has no owner, and the game lets nobody command a maid before she is tamed";
        }
        // Not only false: the game's codec may read a number as one.
        boolean stays = tool.equals("switch_follow_state") && !Boolean.TRUE.equals(args.get("follow"));
        return stays && !maid.isHomeModeEnable() ? homeRefusal(maid) : null;
    }

    /** To stay is to go home, and the game would teleport her to its coordinates in whatever dimension she is. */
    private static String homeRefusal(EntityMaid maid) {
        SchedulePos home = maid.getSchedulePos();
        if (!home.isConfigured()) {
            return null;
        }
        String advice = ", so she cannot stop following here. She can sit down instead. Nothing changed";
        if (!Objects.equals(home.getDimension(), maid.level().dimension().location())) {
            return "Her home is in another dimension, " + String.valueOf(home.getDimension()) + advice;
        }
        BlockPos nearest = home.getNearestPos(maid);
        double x = nearest.getX() - maid.getBlockX();
        double y = nearest.getY() - maid.getBlockY();
        double z = nearest.getZ() - maid.getBlockZ();
        long blocks = (long) Math.ceil(Math.sqrt(x * x + y * y + z * z));
        return blocks > HOME_WITHIN_BLOCKS
                ? "Her home is " + blocks + " blocks away, and the game allows " + HOME_WITHIN_BLOCKS + advice
                : null;
    }

    static boolean allows(EntityMaid maid, IMaidTask task, Object id) {
        return !task.isHidden(maid) && task.isEnable(maid) && (IDLE.equals(id) || !isForbidden(task, maid));
    }

    private static boolean isForbidden(IMaidTask task, EntityMaid maid) {
        MaidTaskEnableEvent event = new MaidTaskEnableEvent(task, maid);
        Loader.post(event);
        return event.isCanceled();
    }
}
