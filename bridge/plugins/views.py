"""The read-only values that a plugin's functions are given, and the error that it may meet."""

from collections.abc import Mapping
from typing import Any

from attrs import Factory, field, frozen

from bridge.base.errors import Invalid
from protocol.codes import Code


@frozen
class Maid:
    """A maid at one moment. `values` maps item keys to strings, as the game sent them."""

    id: str
    name: str
    server: str
    owner: str | None
    values: Mapping[str, str]
    present: bool
    fresh: bool
    left_reason: str | None
    # Unlike `id`, it stays the same when she is revived, so it is the key for what is kept about her.
    first_id: str = field(default=Factory(lambda self: self.id, takes_self=True))


@frozen
class AgentCtx:
    """The turn that an injector is called for, or the call of a tool."""

    from_chat_key: str
    maids: tuple[Maid, ...] = ()

    @property
    def chat_key(self) -> str:
        return self.from_chat_key


@frozen
class Entry:
    """An entry of the journal, as a hook gets it. `link` and `missed` are about no maid."""

    id: int
    time: float
    server: str | None
    maid: str | None
    name: str | None
    owner: str | None
    owner_name: str | None
    kind: str
    data: Mapping[str, Any]
    text: str
    chats: tuple[str, ...]
    first_id: str | None = field(default=Factory(lambda self: self.maid, takes_self=True))


@frozen
class Result:
    """What came of `Plugin.call` or `Plugin.say`."""

    code: Code
    text: str


class PluginError(Invalid):
    """A plugin has used the API wrongly."""
