"""Every outcome of a command. It needs only the standard library, so the CLI can import it."""

from enum import StrEnum


class Code(StrEnum):
    # The game acted.
    OK = "OK"
    NO_CHANGE = "NO_CHANGE"
    MISSING_REQUIRED_ITEM = "MISSING_REQUIRED_ITEM"
    PARTIAL_OK = "PARTIAL_OK"
    # The game says that it did not.
    EXPIRED = "EXPIRED"
    REJECTED = "REJECTED"
    # It may have.
    UNKNOWN = "UNKNOWN"
    # The daemon never sent the command. These do not travel on the wire.
    INVALID = "INVALID"
    OFFLINE = "OFFLINE"
    BUSY = "BUSY"
    FORBIDDEN = "FORBIDDEN"
    ORDERED = "ORDERED"  # It is stored, and is sent when it is due.
    UNCONFIRMED = "UNCONFIRMED"  # It waits for her owner's word.


ACTED = (Code.OK, Code.NO_CHANGE, Code.MISSING_REQUIRED_ITEM, Code.PARTIAL_OK)
ACCEPTED = (*ACTED, Code.ORDERED)
FROM_MOD = (*ACTED, Code.EXPIRED, Code.REJECTED, Code.UNKNOWN)
