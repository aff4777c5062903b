package maidlink.wire;

/** The answer to a command. A model reads the text, which may be null. */
public record Outcome(Code code, String text) {
    public static final Outcome OK = new Outcome(Code.OK, null);

    public static Outcome rejected(String text) {
        return new Outcome(Code.REJECTED, text);
    }
}
