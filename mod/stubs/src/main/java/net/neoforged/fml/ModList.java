package net.neoforged.fml;

import java.util.Map;
import net.neoforged.neoforgespi.language.IModFileInfo;

public class ModList {
    private static final Map<String, String> VERSIONS =
            Map.of("neoforge", "21.1.0-stand-in", "forge", "47.4.0-stand-in", "touhou_little_maid", "1.5.3-stand-in");

    public static ModList get() {
        return new ModList();
    }

    /** Null for a mod that is not loaded. */
    public IModFileInfo getModFileById(String id) {
        return VERSIONS.containsKey(id) ? () -> VERSIONS.get(id) : null;
    }
}
