package net.minecraft.network.chat;

import net.minecraft.network.chat.contents.TranslatableContents;

public interface Component {
    static MutableComponent literal(String text) {
        return new MutableComponent(new ComponentContents.Literal(text));
    }

    static MutableComponent translatable(String key) {
        return new MutableComponent(new TranslatableContents(key));
    }

    ComponentContents getContents();

    String getString();

    /** What a player reads, once his client has translated it. */
    String onClient();
}
