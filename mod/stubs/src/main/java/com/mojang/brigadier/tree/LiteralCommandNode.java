package com.mojang.brigadier.tree;

import com.mojang.brigadier.Command;
import java.util.LinkedHashMap;
import java.util.Map;

public class LiteralCommandNode<S> {
    public final Map<String, LiteralCommandNode<S>> children = new LinkedHashMap<>();
    public final String literal;
    public Command<S> command;
    /** The node that takes the rest of the line. Its literal is the argument's name. */
    public LiteralCommandNode<S> argument;

    public LiteralCommandNode(String literal) {
        this.literal = literal;
    }

    /** A node of a name that is taken merges into the one that has it. */
    public void addChild(LiteralCommandNode<S> node) {
        LiteralCommandNode<S> taken = children.putIfAbsent(node.literal, node);
        if (taken != null) {
            taken.command = node.command == null ? taken.command : node.command;
            node.children.values().forEach(taken::addChild);
        }
    }
}
