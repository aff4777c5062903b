package maidlink.text;

import java.util.regex.Pattern;

/** Makes text from a player, a model or a peer safe for the game's chat and for the log. */
public final class Text {
    private static final Pattern BREAKS = Pattern.compile("\\R|[\\t\\x1c-\\x1e]");
    /** Terminal controls, halves of surrogate pairs, characters that reorder or hide text, fillers and selectors. */
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Cs}"
            + "\\xad\\u061c\\u200b\\u200e\\u200f\\u202a-\\u202e\\u2060-\\u206f\\ufeff\\ufff9-\\ufffb"
            + "\\x{1bca0}-\\x{1bca3}\\x{1d173}-\\x{1d17a}"
            + "\\u034f\\u115f\\u1160\\u17b4\\u17b5\\u180b-\\u180f\\u3164\\uffa0\\x{e0000}-\\x{e0fff}]");
    /** The game hides the sign and whatever follows it. Mods add colours such as §#FF88AA. */
    private static final Pattern COLOUR_CODES = Pattern.compile("§(?:#\\p{XDigit}{6}|.)?");
    /** Emoji and some scripts need one or two joiners after a character of theirs. More could carry hidden text. */
    private static final Pattern STRAY_JOINERS = Pattern.compile(
            "(?<!\\P{ASCII})%1$s++(?!\\u20e3)|(?<=%1$s{2})%1$s+".formatted("[\\u200c\\u200d\\ufe00-\\ufe0f]"));
    /** The start of one of the two tags that a model trusts, however it is spaced, and its end if that follows. */
    private static final Pattern TRUSTED_TAG =
            Pattern.compile("(?i)<([\\h/\\p{Cf}]*+(?:plugin_runtime_)?context(?![a-z0-9_])\\h*+)(>?)");
    /** A name as the game's chat shows a speaker, which could start what looks like a line of his. */
    private static final Pattern SPEAKER = Pattern.compile("(?<!\\w)<(?=[\\d_]*+\\p{L})([\\p{L}\\d_]{2,16})>(?=\\h)");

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

    /** One line, with nothing that a player cannot see. Brackets change only in a trusted tag or a speaker's name. */
    public static String plain(String text) {
        String line = CONTROLS.matcher(BREAKS.matcher(text).replaceAll(" ")).replaceAll("");
        line = STRAY_JOINERS.matcher(COLOUR_CODES.matcher(line).replaceAll("")).replaceAll("");
        // Brackets come last, since taking a character out could form a tag.
        line = TRUSTED_TAG.matcher(line).replaceAll(tag -> tag.group(2).isEmpty() ? "‹$1" : "‹$1›");
        return SPEAKER.matcher(line.strip()).replaceAll("‹$1›");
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
