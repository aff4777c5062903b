package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.api.task.IAttackTask;
import com.github.tartaricacid.touhoulittlemaid.api.task.IMaidTask;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.entity.task.TaskManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import maidlink.game.Content;
import maidlink.game.Needs;
import maidlink.text.Faults;
import maidlink.wire.Code;
import maidlink.wire.Outcome;
import net.minecraft.world.entity.Entity;
import net.minecraft.world.entity.TamableAnimal;
import net.minecraft.world.entity.player.Player;
import net.minecraft.world.entity.schedule.Activity;

/** Lists and switches tasks. The game's own tool skips its screen's checks and hides the result, so it only aims. */
final class Tasks {
    static final String TOOL = "switch_work_task";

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
            String id = id(task, faults);
            content.task(id, faults.orElse("The summary of the task " + id, () -> task.getMaidActionSummary(), null));
        }
    }

    /** KubeJS builds the list anew when its scripts are reloaded. */
    boolean changed() {
        return TaskManager.getTaskIndex() != listed || listed.size() != listedCount;
    }

    static String id(IMaidTask task, Faults faults) {
        return faults.orElse("The id of a task", () -> Objects.toString(task.getUid(), null), "");
    }

    Outcome switchTask(EntityMaid maid, Map<String, Object> args) {
        Object id = args.get("task_id");
        Object target = args.get("entity_id");
        IMaidTask task = TaskManager.getTaskIndex().stream()
                .filter(each -> id(each, faults).equals(id))
                .findFirst()
                .orElse(null);
        if (task == null) {
            return Outcome.rejected("The game has no such task");
        }
        if (target != null && !(target instanceof Long number && number == number.intValue())) {
            return Outcome.rejected("entity_id must be the id of an entity, as nearby_entities gives it");
        }
        if (!Screen.allows(maid, task, id)) {
            return Outcome.rejected("The game does not allow her the task " + id + " now. Nothing changed");
        }
        boolean aims = task instanceof IAttackTask && target instanceof Long number && number >= 0;
        if (aims && isSpared(maid.level().getEntity(((Long) target).intValue()))) {
            return Outcome.rejected("A target is never a player, a maid or somebody's pet. Nothing changed");
        }

        boolean same = maid.getTask() == task;
        maid.setTask(task);
        // The hook runs even if the task is hers already, since it may put the task's tool in her hand.
        // A breeder's would arm her, and with a weapon she kills his animals. Her screen does not run it either.
        Code code = Needs.BREED.equals(id) && !aims
                ? Code.NO_CHANGE
                : Code.valueOf(String.valueOf(task.onFunctionCallSwitch(maid)));
        if (code == Code.NO_CHANGE && !same) {
            code = Code.OK;
        }
        List<String> clauses = new ArrayList<>(List.of(line(code, id)));
        boolean tookTarget = false;
        if (maid.getScheduleDetail() != Activity.WORK) {
            clauses.add("she is outside her working hours (schedule " + String.valueOf(maid.getSchedule())
                    + "), and will not work until they begin" + (aims ? ", so she has not taken the target" : ""));
        } else if (aims) {
            Outcome aimed = tools.call(maid, TOOL, Map.of("task_id", id, "entity_id", target))
                    .poll();
            String note = aimed == null || aimed.text() == null
                    ? "the game has not said whether she took the target"
                    : aimed.text();
            tookTarget = note.startsWith(TARGET_TAKEN);
            clauses.add(note);
        }
        if (Extra.WORK.isOn()) {
            Needs needs = Work.needs(maid, faults);
            clauses.addAll(needs.faults());
            clauses.addAll(needs.notes());
        }
        String text = clauses.size() == 1 ? null : String.join("; ", clauses);
        if (aims && code != Code.MISSING_REQUIRED_ITEM && code != Code.PARTIAL_OK) {
            code = tookTarget ? Code.OK : Code.PARTIAL_OK;
        }
        return new Outcome(code, text);
    }

    /** Most tasks spare these by themselves, but {@code feed_animal} takes any target, and so may an add-on's. */
    private static boolean isSpared(Entity target) {
        return target instanceof Player
                || target instanceof EntityMaid
                || target instanceof TamableAnimal pet && pet.getOwnerUUID() != null;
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
