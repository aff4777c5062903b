package com.mojang.brigadier;

import com.mojang.brigadier.builder.LiteralArgumentBuilder;
import com.mojang.brigadier.context.CommandContext;
import com.mojang.brigadier.tree.LiteralCommandNode;

public class CommandDispatcher<S> {
    private final LiteralCommandNode<S> root = new LiteralCommandNode<>("");

    public LiteralCommandNode<S> register(LiteralArgumentBuilder<S> command) {
        root.addChild(command.node);
        return command.node;
    }

    /** Words match to the letter, with one space between them. Gives null for a line that is no command. */
    public Integer execute(String line, S source) {
        LiteralCommandNode<S> node = root;
        for (String word : line.split(" ", -1)) {
            node = node == null ? null : node.children.get(word);
        }
        return node == null || node.command == null ? null : node.command.run(new CommandContext<>(source));
    }
}
