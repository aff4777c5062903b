package maidlink.wire;

/** How a command ended. docs/contributing/protocol.md says when each is due. */
public enum Code {
    OK,
    NO_CHANGE,
    MISSING_REQUIRED_ITEM,
    PARTIAL_OK,
    EXPIRED,
    REJECTED,
    UNKNOWN
}
