package net.minecraft.network.chat.contents;

import net.minecraft.network.chat.ComponentContents;

public class TranslatableContents implements ComponentContents {
    private final String key;

    public TranslatableContents(String key) {
        this.key = key;
    }

    public String getKey() {
        return key;
    }
}
