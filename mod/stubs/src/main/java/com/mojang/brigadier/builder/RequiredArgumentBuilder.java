package com.mojang.brigadier.builder;

import com.mojang.brigadier.arguments.ArgumentType;

public class RequiredArgumentBuilder<S, T> extends ArgumentBuilder<S, RequiredArgumentBuilder<S, T>> {
    private RequiredArgumentBuilder(String name) {
        super(name);
    }

    public static <S, T> RequiredArgumentBuilder<S, T> argument(String name, ArgumentType<T> type) {
        return new RequiredArgumentBuilder<>(name);
    }

    @Override
    protected RequiredArgumentBuilder<S, T> getThis() {
        return this;
    }
}
