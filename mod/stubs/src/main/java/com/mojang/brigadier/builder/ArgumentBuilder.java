package com.mojang.brigadier.builder;

import com.mojang.brigadier.Command;
import com.mojang.brigadier.tree.LiteralCommandNode;

public abstract class ArgumentBuilder<S, T extends ArgumentBuilder<S, T>> {
    public final LiteralCommandNode<S> node;

    protected ArgumentBuilder(String literal) {
        node = new LiteralCommandNode<>(literal);
    }

    protected abstract T getThis();

    public T then(ArgumentBuilder<S, ?> argument) {
        if (argument instanceof RequiredArgumentBuilder) {
            node.argument = argument.node;
        } else {
            node.addChild(argument.node);
        }
        return getThis();
    }

    public T executes(Command<S> command) {
        node.command = command;
        return getThis();
    }
}
