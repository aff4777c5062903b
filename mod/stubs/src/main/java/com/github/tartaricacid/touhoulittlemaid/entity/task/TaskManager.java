package com.github.tartaricacid.touhoulittlemaid.entity.task;

import com.github.tartaricacid.touhoulittlemaid.api.task.IMaidTask;
import java.util.List;

public final class TaskManager {
    /** A script mod may replace the whole list while the game runs. */
    public static List<IMaidTask> index = List.of();

    private TaskManager() {}

    public static List<IMaidTask> getTaskIndex() {
        return index;
    }
}
