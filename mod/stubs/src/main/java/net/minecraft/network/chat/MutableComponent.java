package net.minecraft.network.chat;

import java.util.Map;
import net.minecraft.locale.Language;
import net.minecraft.network.chat.contents.TranslatableContents;

public record MutableComponent(ComponentContents contents) implements Component {
    @Override
    public ComponentContents getContents() {
        return contents;
    }

    @Override
    public String getString() {
        return new StringBuilder().append(in(Language.OF_SERVER)).toString(); // The game builds it anew each time too.
    }

    @Override
    public String onClient() {
        return in(Language.OF_CLIENT);
    }

    private String in(Map<String, String> language) {
        return contents instanceof TranslatableContents translatable
                ? language.getOrDefault(translatable.getKey(), translatable.getKey())
                : ((ComponentContents.Literal) contents).text();
    }
}
