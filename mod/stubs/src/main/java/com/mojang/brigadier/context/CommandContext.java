package com.mojang.brigadier.context;

import java.util.HashMap;
import java.util.Map;

public class CommandContext<S> {
    public final Map<String, String> arguments = new HashMap<>();
    private final S source;

    public CommandContext(S source) {
        this.source = source;
    }

    public S getSource() {
        return source;
    }
}
