package net.minecraft.resources;

public record ResourceLocation(String text) {
    @Override
    public String toString() {
        return text;
    }
}
