"""Why a connection cannot go on."""

from protocol.limits import CLOSE_BAD_FRAME, CLOSE_GOING_AWAY


class ProtocolError(Exception):
    """The peer broke a rule. The text names the field, and `code` is the close code to send."""

    def __init__(self, reason: str, code: int = CLOSE_BAD_FRAME) -> None:
        super().__init__(reason)
        self.code = code


class Overdue(ProtocolError):
    """Something that the peer owes has not come in time."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, CLOSE_GOING_AWAY)
