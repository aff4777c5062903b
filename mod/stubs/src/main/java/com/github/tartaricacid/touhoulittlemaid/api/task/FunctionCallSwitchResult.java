package com.github.tartaricacid.touhoulittlemaid.api.task;

public enum FunctionCallSwitchResult {
    OK,
    NO_CHANGE,
    MISSING_REQUIRED_ITEM,
    PARTIAL_OK
}
