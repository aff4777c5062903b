package net.minecraft.core;

public interface DefaultedRegistry<T> extends Registry<T> {}
