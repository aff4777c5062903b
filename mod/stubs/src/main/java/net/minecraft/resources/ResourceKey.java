package net.minecraft.resources;

public record ResourceKey<T>(ResourceLocation location) {}
