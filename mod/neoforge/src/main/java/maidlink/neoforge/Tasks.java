package maidlink.neoforge;

import com.github.tartaricacid.touhoulittlemaid.api.event.MaidTaskEnableEvent;
import com.github.tartaricacid.touhoulittlemaid.api.task.IAttackTask;
import com.github.tartaricacid.touhoulittlemaid.api.task.IMaidTask;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.entity.task.TaskManager;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import maidlink.game.Content;
import maidlink.text.Faults;
import maidlink.wire.Code;
import maidlink.wire.Outcome;
import net.minecraft.world.entity.schedule.Activity;
import net.neoforged.neoforge.common.NeoForge;

/** Lists and switches tasks. The game's own tool skips its screen's checks and hides the result, so it only aims. */
final class Tasks {
    static final String TOOL = "switch_work_task";

    private static final String IDLE = "touhou_little_maid:idle";

    /** The game's tool tells of the target only in prose. Its other lines go on with "but". */
    private static final String TARGET_TAKEN = "The task switch succeeded, and";

    private final Tools tools;
    private final Faults faults;
    private List<IMaidTask> listed = List.of();
    private int listedCount;

    Tasks(Tools tools, Faults faults) {
        this.tools = tools;
        this.faults = faults;
    }

    void list(Content.Builder<EntityMaid> content) {
        listed = TaskManager.getTaskIndex();
        listedCount = listed.size();
        for (IMaidTask task : listed) {
            String id = id(task);
            content.task(id, faults.orElse("The summary of the task " + id, () -> task.getMaidActionSummary(), null));
        }
    }

    /** KubeJS builds the list anew when its scripts are reloaded. */
    boolean changed() {
        return TaskManager.getTaskIndex() != listed || listed.size() != listedCount;
    }

    private String id(IMaidTask task) {
        return faults.orElse("The id of a task", () -> Objects.toString(task.getUid(), null), "");
    }

    Outcome switchTask(EntityMaid maid, Map<String, Object> args) {
        Object id = args.get("task_id");
        Object target = args.get("entity_id");
        IMaidTask task = TaskManager.getTaskIndex().stream()
                .filter(each -> id(each).equals(id))
                .findFirst()
                .orElse(null);
        if (task == null) {
            return Outcome.rejected("The game has no such task");
        }
        if (target != null && !(target instanceof Long number && number == number.intValue())) {
            return Outcome.rejected("entity_id must be the id of an entity, as nearby_entities gives it");
        }
        if (task.isHidden(maid) || !task.isEnable(maid) || !IDLE.equals(id) && isForbidden(task, maid)) {
            return Outcome.rejected("The game does not allow her the task " + id + " now. Nothing changed");
        }

        boolean same = maid.getTask() == task;
        maid.setTask(task);
        // The hook runs even if the task is hers already, since it may put the task's tool in her hand.
        Code code = Code.valueOf(String.valueOf(task.onFunctionCallSwitch(maid)));
        if (code == Code.NO_CHANGE && !same) {
            code = Code.OK;
        }
        boolean aims = task instanceof IAttackTask && target instanceof Long number && number >= 0;
        String note = null;
        boolean tookTarget = false;
        if (maid.getScheduleDetail() != Activity.WORK) {
            note = "she is outside her working hours (schedule " + String.valueOf(maid.getSchedule())
                    + "), and will not work until they begin" + (aims ? ", so she has not taken the target" : "");
        } else if (aims) {
            note = tools.call(maid, TOOL, Map.of("task_id", id, "entity_id", target))
                    .text();
            tookTarget = note != null && note.startsWith(TARGET_TAKEN);
        }
        String text = note == null ? null : line(code, id) + "; " + note;
        if (aims && code != Code.MISSING_REQUIRED_ITEM && code != Code.PARTIAL_OK) {
            code = tookTarget ? Code.OK : Code.PARTIAL_OK;
        }
        return new Outcome(code, text);
    }

    private static boolean isForbidden(IMaidTask task, EntityMaid maid) {
        MaidTaskEnableEvent event = new MaidTaskEnableEvent(task, maid);
        NeoForge.EVENT_BUS.post(event);
        return event.isCanceled();
    }

    /** The game's result lines. Prompts depend on them, so they are kept to the letter. */
    private static String line(Code code, Object id) {
        return switch (code) {
            case NO_CHANGE -> "Already on task " + id;
            case MISSING_REQUIRED_ITEM -> "Switched to task " + id + ", but a required item is missing";
            case PARTIAL_OK -> "Switched to task " + id + ", but some requirements are missing";
            default -> "Switched to task " + id;
        };
    }
}
