package com.github.tartaricacid.touhoulittlemaid.entity.ai.brain;

public enum MaidSchedule {
    DAY,
    NIGHT,
    ALL
}
