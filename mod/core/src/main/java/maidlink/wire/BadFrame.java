package maidlink.wire;

/** The daemon sent a frame that breaks the protocol. The message never quotes the frame. */
public final class BadFrame extends Exception {
    private static final long serialVersionUID = 1;

    public BadFrame(String message) {
        super(message);
    }
}
