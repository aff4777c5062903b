package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.api.task.IMaidTask;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.entity.task.TaskManager;
import com.mojang.datafixers.util.Pair;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import maidlink.game.Needs;
import maidlink.text.Faults;
import maidlink.wire.Code;
import maidlink.wire.Outcome;
import net.minecraft.world.entity.schedule.Activity;

/**
 * Says what keeps her from her task. The game tests a task's conditions only on the client. On the server a test can
 * move items out of a backpack that she wears, so they are tested for a command, and never sampled.
 */
@Extra.Part(Extra.WORK)
final class Work {
    private Work() {}

    /** The tool {@code check_work}. */
    static Outcome check(EntityMaid maid, Faults faults) {
        Needs needs = needs(maid, faults);
        List<String> found = new ArrayList<>(needs.faults());
        if (maid.isSleeping()) {
            found.add("she is asleep");
        }
        if (maid.isMaidInSittingPose()) {
            found.add("she is sitting");
        }
        if (maid.getScheduleDetail() != Activity.WORK) {
            found.add("she is off duty, since her schedule is " + String.valueOf(maid.getSchedule()));
        }
        if (found.isEmpty()) {
            found.add(needs.withoutFaults());
        }
        found.addAll(needs.notes());
        return new Outcome(Code.OK, "Task " + needs.task() + ": " + String.join("; ", found));
    }

    static Needs needs(EntityMaid maid, Faults faults) {
        IMaidTask task = maid.getTask();
        String id = Tasks.id(task, faults);
        if (!faults.orElse("The conditions of the task " + id, () -> task.isEnable(maid), true)) {
            return new Needs(id, false, tested(maid, task, false, faults));
        }
        // Shearing lists no condition. The game's test for shears is in the list of the task that takes honey.
        IMaidTask lister = !id.equals(Needs.SHEAR)
                ? task
                : TaskManager.getTaskIndex().stream()
                        .filter(each -> Tasks.id(each, faults).equals(Needs.HONEY))
                        .findFirst()
                        .orElse(null);
        return new Needs(id, true, lister == null ? null : tested(maid, lister, true, faults));
    }

    /** As {@link Needs} takes them. */
    private static Map<String, Boolean> tested(EntityMaid maid, IMaidTask task, boolean enabled, Faults faults) {
        String id = Tasks.id(task, faults);
        List<Pair<String, Predicate<EntityMaid>>> conditions = faults.orElse(
                "The conditions of the task " + id,
                () -> List.copyOf(enabled ? task.getConditionDescription(maid) : task.getEnableConditionDesc(maid)),
                null);
        if (conditions == null) {
            return null;
        }
        Map<String, Boolean> met = new LinkedHashMap<>();
        for (Pair<String, Predicate<EntityMaid>> condition : conditions) {
            // An add-on may have written a condition for the client alone.
            String key = condition.getFirst();
            met.put(
                    key,
                    faults.orElse(
                            "The condition " + id + " " + key,
                            () -> condition.getSecond().test(maid),
                            null));
        }
        return met;
    }
}
