"""Every error that a user or a caller can meet.

MaidlinkError           `kind` is the stable word that programs see
├── Invalid             a bad request
│   └── TooLarge
├── NotFound
├── Ambiguous           a name fits several maids or players
├── Unauthorized        no token, or a wrong one
├── Forbidden           this caller may not
├── RateLimited
├── Unavailable         cannot be done now
│   ├── NoDaemon        nothing was sent
│   └── NoAnswer        a request was sent, and may have been carried out
├── ConfigError         exit status 78: starting again would not help
├── StoreError
│   ├── StoreLocked
│   └── UnusableStore   likewise 78
└── LinkError           why a connection to a game ended or never began
    └── CannotConnect   its text is our own, so a token such as "wrong" is not blotted out of it
        └── NotListening   the game, or its mod's socket, is off
            └── HungUp     as a tunnel does while its game is off
"""

EX_CONFIG = 78


class MaidlinkError(Exception):
    kind = "internal"
    exit_status = 1

    def __init__(self, message: str, **data: object) -> None:
        super().__init__(message)
        self.data = {"kind": self.kind, **data}


class Invalid(MaidlinkError):
    kind = "invalid"


class TooLarge(Invalid):
    kind = "too_large"


class NotFound(MaidlinkError):
    kind = "not_found"


class Ambiguous(MaidlinkError):
    kind = "ambiguous"


class Unauthorized(MaidlinkError):
    kind = "unauthorized"


class Forbidden(MaidlinkError):
    kind = "forbidden"


class RateLimited(MaidlinkError):
    kind = "rate_limited"


class Unavailable(MaidlinkError):
    kind = "unavailable"


class NoDaemon(Unavailable):
    pass


class NoAnswer(Unavailable):
    pass


class ConfigError(MaidlinkError):
    kind = "config"
    exit_status = EX_CONFIG


class StoreError(MaidlinkError):
    kind = "store"


class StoreLocked(StoreError):
    """Another program holds the file's lock."""


class UnusableStore(StoreError):
    exit_status = EX_CONFIG


class LinkError(MaidlinkError):
    kind = "link"

    def __init__(self, message: str, close_code: int | None = None) -> None:
        super().__init__(message)
        self.close_code = close_code  # The peer's, if it sent one.


class CannotConnect(LinkError):
    pass


class NotListening(CannotConnect):
    kind = "not_listening"


class HungUp(NotListening):
    """The connection was accepted, and closed without a byte."""


def first_leaf(error: BaseException) -> BaseException:
    """The first error inside any exception groups that nurseries have put around it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
