package net.minecraft.network.chat;

public record MutableComponent(String text) implements Component {
    @Override
    public String getString() {
        return new StringBuilder().append(text).toString(); // The game builds it anew each time too.
    }
}
