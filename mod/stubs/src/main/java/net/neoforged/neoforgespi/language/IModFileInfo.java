package net.neoforged.neoforgespi.language;

public interface IModFileInfo {
    String versionString();
}
