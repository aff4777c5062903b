package net.minecraft.world.entity.player;

import net.minecraft.world.entity.LivingEntity;

public class Player extends LivingEntity {}
