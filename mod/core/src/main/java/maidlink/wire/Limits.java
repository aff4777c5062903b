package maidlink.wire;

/** The protocol's fixed names and numbers, as docs/contributing/protocol.md gives them. */
public final class Limits {
    public static final String SUBPROTOCOL = "maidlink.v1";

    public static final int MESSAGE_BYTES = 4 * 1024 * 1024;
    public static final int ENTRIES = 20_000;
    public static final int MAIDS = 20_000;
    public static final int ITEMS = 512;
    public static final int TASKS = 1024;
    public static final int TOOLS = 128;
    public static final int COMMANDS = 256;
    public static final int DEPTH = 32;
    public static final int KEPT_EVENTS = 4096;
    public static final int ALIASES = 8;
    public static final int EARLIER = 16;

    // These three count code points.
    public static final int VALUE_LENGTH = 16_384;
    public static final int WORD_LENGTH = 256;
    public static final int SPEECH_LENGTH = 500;

    public static final long HEARTBEAT_AFTER_MS = 1000;
    public static final long REDIAL_AFTER_REPLACED_MS = 30_000;
    public static final long REPLY_WITHIN_MS = 60_000;

    public static final int CLOSE_NORMAL = 1000;
    public static final int CLOSE_BAD_FRAME = 1008;
    public static final int CLOSE_REPLACED = 4001;

    private Limits() {}
}
