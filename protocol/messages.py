"""What travels on the wire. `at` belongs to the envelope, so it is passed beside a message."""

from collections.abc import Mapping
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any

from attrs import define, field, frozen
from msgspec import Meta

from protocol.codes import Code

SWITCH_TASK = "switch_work_task"
QUERY_CONTEXT = "query_game_context"

# What a mod may claim in `hello.features`.
FEATURE_EVENTS = "events"
FEATURE_SPEECH = "speech"
FEATURE_REVIVALS = "revivals"  # Every revived maid has a `was`.
FEATURE_PAIRING = "pairing"

# The commands of a mod with `speech`. They are in no catalog.
SAY = "maidlink:say"
DECLINE = "maidlink:decline"
# Why a line is declined. A mod accepts any other word too.
NO_VOICE = "no_voice"
NOT_RECORDED = "not_recorded"

# The kinds of event that the protocol defines. Any other word is an add-on's.
HURT = "hurt"
DIED = "died"
CHAT = "chat"
OWNER_JOINED = "owner_joined"
BACKPACK_FULL = "backpack_full"
TOOL_BROKE = "tool_broke"
GATHERED = "gathered"
# These two are about no maid. One has the number of a player's line that was not kept, and the other stands
# for events that are gone.
PLACEHOLDER = "maidlink:placeholder"
LOST = "maidlink:lost"

# The reason of a departure that nothing in the game explains. Any other reason is no cause for alarm.
REMOVED = "removed"

# The category that tells of her work, and its keys. Each value is like "3 of 12"; the second may be "None".
WORK = "maidlink_work"
FREE_SLOTS = "maidlink_free_slots"
USES_LEFT = "maidlink_uses_left"

# The category that holds her persona, in a mod that gives it. It is a text for the model, and not her state.
PERSONA = "maidlink_persona"

# Maid's UUID -> item key -> new value, or None to drop the key. Plain dicts: this is the hot path.
Changes = dict[str, dict[str, Any]]


@define
class Maid:
    """The one mutable record: deltas are merged into `values` in place."""

    name: str
    owner: str | None
    values: dict[str, str]
    owner_name: str | None = None
    was: str | None = None  # Her UUID before she was revived.
    earlier: tuple[str, ...] = ()  # Her last UUIDs, the newest first.
    aliases: tuple[str, ...] = ()  # Other names that find her.

    def copy(self) -> "Maid":
        return self.with_values(dict(self.values))

    def with_values(self, values: dict[str, str]) -> "Maid":
        return Maid(self.name, self.owner, values, self.owner_name, self.was, self.earlier, self.aliases)

    @property
    def identity(self) -> tuple[object, ...]:
        """Everything but her values. A change in it travels as a delta's `add`."""
        return self.name, self.owner, self.owner_name, self.was, self.earlier, self.aliases


@frozen
class Item:
    key: str
    label: str


@frozen
class Category:
    id: str
    summary: str
    prompt: bool
    items: tuple[Item, ...]
    interval_ms: Annotated[int, Meta(ge=0)] | None = None


@frozen
class Task:
    id: str
    summary: str | None = None


@frozen
class Tool:
    name: str
    summary: str
    parameters: Mapping[str, Any]


@frozen
class Hello:
    mod: str
    features: tuple[str, ...] = ()
    run: str | None = None  # New whenever the mod counts events from 1 again.
    world: str | None = None  # A random id that stays with the world's folder.


@frozen(slots=False)
class Catalog:
    categories: tuple[Category, ...] = ()
    tasks: tuple[Task, ...] = ()
    tools: tuple[Tool, ...] = ()

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(item.key for category in self.categories for item in category.items)


@frozen
class Snapshot:
    seq: int
    tick: int
    maids: dict[str, Maid]
    last: bool


@frozen
class Delta:
    seq: int
    tick: int
    add: dict[str, Maid] = field(factory=dict)
    set: Changes = field(factory=dict)
    remove: dict[str, str] = field(factory=dict)
    # Not on the wire: the decoder has seen that every string is UTF-8 and short enough for a value.
    strings_checked: bool = field(default=False, eq=False)


@frozen
class Heartbeat:
    seq: int
    tick: int


@frozen
class Result:
    id: str
    code: Code
    text: str | None = None


@frozen
class Event:
    """Something that happened to a maid. It carries its `at`, since `at - happened` is its age in ms."""

    at: int
    n: int
    happened: int
    kind: str
    maid: str
    name: str
    owner: str | None
    data: Mapping[str, Any]
    # As in `Maid`, since she may come and go between two deltas.
    was: str | None = None
    earlier: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    run: str | None = None  # Only if that is an earlier one than the connection's.


@frozen
class MalformedEvent:
    """An event of which only `n` is usable. It must be acknowledged, or the mod would send it for ever."""

    n: int
    why: str
    run: str | None = None


@frozen
class Pair:
    """A player has typed the code that a chat gave him, or has confirmed the offer that it brought."""

    player: str
    player_name: str
    code: str
    confirmed: bool | None = None


@frozen
class Unpair:
    player: str


@frozen
class Stopping:
    """The game is being closed on purpose, so the end of the connection is no outage."""


@frozen
class Other:
    """A frame of a type from a later version. Only its `at` counts."""


@frozen
class Resync:
    pass


@frozen
class Ack:
    """Every event up to `n` is on disk."""

    n: int
    run: str | None = None  # As in the events.


@frozen
class Command:
    id: str
    maid: str
    tool: str
    args: Mapping[str, Any]
    deadline: int


class PairingOutcome(StrEnum):
    OFFER = "offer"  # The code is good, and he may confirm.
    PAIRED = "paired"
    WRONG_CODE = "wrong_code"
    OTHER_PLAYER = "other_player"
    TOO_MANY_TRIES = "too_many_tries"
    TAKEN = "taken"  # He has another account on that platform.
    UNPAIRED = "unpaired"
    NOT_PAIRED = "not_paired"
    UNVERIFIED = "unverified"  # Anybody can log in under his name, so he cannot unpair from the game.
    FAILED = "failed"


@frozen
class PairingAnswer:
    """What to tell the player of a `Pair` or an `Unpair`."""

    player: str
    outcome: str
    code: str | None = None
    account: str | None = None
    nickname: str | None = None


FromMod = (
    Hello
    | Catalog
    | Snapshot
    | Delta
    | Heartbeat
    | Result
    | Event
    | MalformedEvent
    | Pair
    | Unpair
    | Stopping
    | Other
)
FromDaemon = Resync | Ack | Command | PairingAnswer
