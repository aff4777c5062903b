package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.api.task.IMaidTask;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.mojang.datafixers.util.Pair;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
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
    /** The game lists this among the conditions, but it only adds damage against creatures of fire. */
    private static final String MERE_BONUS = "touhou_little_maid:attack extinguisher";

    private Work() {}

    /** The tool {@code check_work}. */
    static Outcome check(EntityMaid maid, Faults faults) {
        List<String> found = new ArrayList<>(conditions(maid, faults));
        if (maid.isSleeping()) {
            found.add("she is asleep");
        }
        if (maid.isMaidInSittingPose()) {
            found.add("she is sitting");
        }
        if (maid.getScheduleDetail() != Activity.WORK) {
            found.add("she is off duty, since her schedule is " + String.valueOf(maid.getSchedule()));
        }
        String text = found.isEmpty() ? "nothing is amiss" : String.join("; ", found);
        return new Outcome(Code.OK, "Task " + Tasks.id(maid.getTask(), faults) + ": " + text);
    }

    /** Clauses such as {@code unmet: has_bow, has_arrow}. There are none if her task's conditions are all met. */
    static List<String> conditions(EntityMaid maid, Faults faults) {
        IMaidTask task = maid.getTask();
        String id = Tasks.id(task, faults);
        List<Pair<String, Predicate<EntityMaid>>> conditions = faults.orElse(
                "The conditions of the task " + id,
                () -> List.copyOf(
                        task.isEnable(maid) ? task.getConditionDescription(maid) : task.getEnableConditionDesc(maid)),
                null);
        if (conditions == null) {
            return List.of("the game could not list the task's conditions");
        }
        Map<String, List<String>> keys = new LinkedHashMap<>();
        for (Pair<String, Predicate<EntityMaid>> condition : conditions) {
            String name = id + " " + condition.getFirst();
            // An add-on may have written a condition for the client alone.
            Boolean met = name.equals(MERE_BONUS)
                    ? Boolean.TRUE
                    : faults.orElse(
                            "The condition " + name, () -> condition.getSecond().test(maid), null);
            if (!Boolean.TRUE.equals(met)) {
                keys.computeIfAbsent(met == null ? "could not be tested" : "unmet", absent -> new ArrayList<>())
                        .add(condition.getFirst());
            }
        }
        return keys.entrySet().stream()
                .map(entry -> entry.getKey() + ": " + String.join(", ", entry.getValue()))
                .toList();
    }
}
