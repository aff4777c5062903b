package net.minecraft.commands;

import com.mojang.brigadier.CommandDispatcher;

public class Commands {
    public final CommandDispatcher<CommandSourceStack> dispatcher = new CommandDispatcher<>();
}
