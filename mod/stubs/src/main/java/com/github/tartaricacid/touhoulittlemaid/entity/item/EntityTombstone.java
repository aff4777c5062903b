package com.github.tartaricacid.touhoulittlemaid.entity.item;

import net.minecraft.world.entity.Entity;

public class EntityTombstone extends Entity {}
