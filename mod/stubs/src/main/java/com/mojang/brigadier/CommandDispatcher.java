package com.mojang.brigadier;

import com.mojang.brigadier.builder.LiteralArgumentBuilder;
import com.mojang.brigadier.context.CommandContext;
import com.mojang.brigadier.tree.LiteralCommandNode;
import java.util.Set;

public class CommandDispatcher<S> {
    private final LiteralCommandNode<S> root = new LiteralCommandNode<>("");

    public LiteralCommandNode<S> register(LiteralArgumentBuilder<S> command) {
        root.addChild(command.node);
        return command.node;
    }

    /** The names of its commands. */
    public Set<String> names() {
        return root.children.keySet();
    }

    /**
     * Words match to the letter, with one space between them. Only where none matches does an argument take the rest.
     * Gives null for a line that is no command.
     */
    public Integer execute(String line, S source) {
        LiteralCommandNode<S> node = root;
        CommandContext<S> context = new CommandContext<>(source);
        for (String rest = line; rest != null && node != null; ) {
            String[] words = rest.split(" ", 2);
            if (node.children.containsKey(words[0])) {
                node = node.children.get(words[0]);
                rest = words.length > 1 ? words[1] : null;
            } else {
                node = rest.isEmpty() ? null : node.argument;
                context.arguments.put(node == null ? "" : node.literal, rest);
                rest = null;
            }
        }
        return node == null || node.command == null ? null : node.command.run(context);
    }
}
