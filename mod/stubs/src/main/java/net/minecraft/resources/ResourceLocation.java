package net.minecraft.resources;

public record ResourceLocation(String text) {
    /** Null if it has a character that the game does not allow. */
    public static ResourceLocation tryParse(String text) {
        return text.matches("([a-z0-9_.-]*:)?[a-z0-9_./-]*")
                ? new ResourceLocation(text.contains(":") ? text : "minecraft:" + text)
                : null;
    }

    @Override
    public String toString() {
        return text;
    }
}
