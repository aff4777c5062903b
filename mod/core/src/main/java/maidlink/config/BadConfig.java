package maidlink.config;

/** The config cannot be used. The message never quotes the file, since a token may have been pasted anywhere. */
public final class BadConfig extends Exception {
    private static final long serialVersionUID = 1;

    public BadConfig(String message) {
        super(message);
    }
}
