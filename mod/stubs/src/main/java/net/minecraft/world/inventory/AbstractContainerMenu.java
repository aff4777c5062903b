package net.minecraft.world.inventory;

public abstract class AbstractContainerMenu {}
