package maidlink.text;

/** The game's log. Any thread may write to it. */
public interface Log {
    void debug(String line);

    void info(String line);

    /** The error, which may be null, is shown with its stack. */
    void warn(String line, Throwable error);
}
