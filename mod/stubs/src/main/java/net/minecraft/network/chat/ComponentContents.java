package net.minecraft.network.chat;

public interface ComponentContents {
    record Literal(String text) implements ComponentContents {}
}
