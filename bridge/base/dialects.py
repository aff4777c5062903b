"""The table of dialects: how the mods that we can talk to differ.

Code that belongs to one dialect cannot be named from this low a layer. `link`, `check`, `sim` and `demo`
each look theirs up by the dialect's name, and a test holds those lookups to this table.
"""

from typing import NamedTuple

from protocol.limits import MAX_MESSAGE_BYTES, SUBPROTOCOL

CHECK_ADDRESS = ", and check the host and port"  # Needless where something does answer.


class Dialect(NamedTuple):
    name: str
    path: str  # Where its mod usually listens.
    strict_path: bool  # Whether the mod refuses other paths, so that a URL without one is given `path`.
    can_dial_in: bool
    serves_many: bool  # Whether a second connection is sure to leave the first alone.
    subprotocol: str | None
    max_message_bytes: int
    ping_every: float | None
    if_not_listening: str  # What the user can do.


NATIVE = Dialect(
    name="native",
    path="/maidlink",
    strict_path=False,
    can_dial_in=True,
    serves_many=False,
    subprotocol=SUBPROTOCOL,
    max_message_bytes=MAX_MESSAGE_BYTES,
    ping_every=None,
    if_not_listening="start it" + CHECK_ADDRESS,
)
MAIDBRIDGE = Dialect(
    name="maidbridge",
    path="/maidbridge",
    strict_path=True,
    can_dial_in=False,
    serves_many=True,
    subprotocol=None,
    max_message_bytes=8 * 1024 * 1024,  # Its list of 20,000 maids takes about 5.5 MB.
    ping_every=10.0,  # It has no heartbeat, so only pings tell a dead connection from a stalled game.
    if_not_listening="start the world, and set bridgeServerEnabled = true in config/maidbridge-common.toml. "
    "If the game or its socket was just restarted, wait a minute and run /maidbridge ws restart",
)
DIALECTS = {dialect.name: dialect for dialect in (NATIVE, MAIDBRIDGE)}
DEFAULT = NATIVE


def by_path(path: str) -> Dialect:
    """The dialect that a URL's path stands for. Only its end counts, since a reverse proxy adds a prefix."""
    return next((dialect for dialect in DIALECTS.values() if path.endswith(dialect.path)), DEFAULT)
