package net.neoforged.fml.loading;

import java.nio.file.Path;

public enum FMLPaths {
    GAMEDIR,
    CONFIGDIR;

    public Path get() {
        return Path.of(this == CONFIGDIR ? "config" : "").toAbsolutePath();
    }
}
