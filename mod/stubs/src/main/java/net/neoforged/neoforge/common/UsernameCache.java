package net.neoforged.neoforge.common;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

public final class UsernameCache {
    public static final Map<UUID, String> NAMES = new HashMap<>();

    private UsernameCache() {}

    public static String getLastKnownUsername(UUID player) {
        return NAMES.get(Objects.requireNonNull(player));
    }
}
