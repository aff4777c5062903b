package maidlink.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes text from a player, a model or a peer safe for the game's chat and for the log. */
public final class Text {
    private static final Pattern BREAKS = Pattern.compile("\\R|[\\t\\x1c-\\x1e]");
    /** Terminal controls, characters that reorder or hide text, and halves of surrogate pairs. */
    private static final Pattern CONTROLS =
            Pattern.compile("[\\p{Cc}\\p{Cs}\\u200b\\u200e\\u200f\\u202a-\\u202e\\u2060\\u2066-\\u2069\\ufeff]");

    private static final Pattern COLOUR_CODES = Pattern.compile("§[0-9a-zA-Z]?");
    /** A tag, or a name as the game's chat shows a speaker. The signs in "3 < 5 and 7 > 2" are neither. */
    private static final Pattern TAGS = Pattern.compile("<([^<>\\s][^<>]*)>");

    private Text() {}

    /** Cuts to a number of code points. Null stays null. */
    public static String cut(String text, int limit) {
        if (text == null || text.length() <= limit || length(text) <= limit) {
            return text;
        }
        return text.substring(0, text.offsetByCodePoints(0, limit));
    }

    public static int length(String text) {
        return text.codePointCount(0, text.length());
    }

    /** One line, with no colour codes, controls or tags. */
    public static String plain(String text) {
        String line = CONTROLS.matcher(BREAKS.matcher(text).replaceAll(" ")).replaceAll("");
        line = COLOUR_CODES.matcher(line).replaceAll("");
        // Taking the brackets off an inner tag can uncover an outer one.
        for (Matcher tag = TAGS.matcher(line); tag.find(); tag = TAGS.matcher(line)) {
            line = tag.replaceAll("‹$1›");
        }
        return line.strip();
    }

    /** An error as a short line. An add-on's error may even fail to describe itself. */
    public static String describe(Throwable error) {
        try {
            return plain(cut(error.toString(), 300));
        } catch (RuntimeException again) {
            return error.getClass().getName();
        }
    }
}
