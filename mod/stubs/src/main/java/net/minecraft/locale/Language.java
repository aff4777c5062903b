package net.minecraft.locale;

import java.util.HashMap;
import java.util.Map;

/** The translations of model packs. Only a client loads them, so a server has them only in single player. */
public final class Language {
    public static final Map<String, String> OF_CLIENT = new HashMap<>();
    public static final Map<String, String> OF_SERVER = new HashMap<>();

    private Language() {}
}
