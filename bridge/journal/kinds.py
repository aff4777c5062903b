"""The kinds of entries. A kind is one row of `TABLE`, and all that the daemon does with it follows from that.

Any other word is an add-on's kind. So a word that a reader asks for is never refused.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from enum import Flag, auto
from typing import Any

from attrs import frozen

from bridge.base.text import listed, name_key
from bridge.base.words import Phrase
from bridge.game.mirror.records import VANISHED
from bridge.game.schemas.game_words import is_from_add_on
from bridge.journal import sentences
from bridge.journal.sentences import Facts
from protocol.messages import BACKPACK_FULL, CHAT, DIED, GATHERED, HURT, OWNER_JOINED, SAY, TOOL_BROKE

REVIVED = "revived"
REAPPEARED = "reappeared"
LEFT = "left"
ARRIVED = "arrived"
TASK = "task"
COMMAND = "command"
ORDER = "order"
LINK = "link"
SAID = "said"
MISSED = "missed"
ADD_ON = ""  # It stands for all their kinds.

# Entries of one rank never crowd out those of a higher, in a text or on the disk. Routine is what a player
# causes by walking about or logging in, and what a model does itself. The store keeps these numbers.
ROUTINE, CHANGE, NOTABLE, VITAL = ALL_RANKS = (0, 1, 2, 3)

Data = Mapping[str, Any]


class Alert(Flag):
    NEVER = 0
    ON_REQUEST = auto()
    IN_GROUP = auto()  # By default, and so is the next.
    IN_PRIVATE = auto()


@frozen
class Kind:
    id: str
    rank: int
    name: Phrase
    sentence: Callable[[Facts], str]
    other_words: str = ""  # What else people call it.
    alert: Alert = Alert.NEVER
    from_game: bool = False  # A mod may send it as an event. Only the daemon writes the other kinds.
    places: Callable[[Data], Collection[str]] = lambda data: ()  # The keys of its data that are places.
    is_talk: bool = False
    fold_from: int = 2  # So many about one maid become one line of a digest.
    ends: str = ""  # Whoever is told of that kind, or asks for it, gets this one too.

    def shared(self, data: Data) -> dict[str, Any]:
        """The data without its places."""
        places = self.places(data)
        return {key: value for key, value in data.items() if key not in places}

    def has_places(self, data: Data) -> bool:
        return any(key in data for key in self.places(data))

    @property
    def priority(self) -> int:
        """Of two lines, that with the greater number is cut first."""
        return list(TABLE).index(self.id)


def _all_but(*shared: str) -> Callable[[Data], Collection[str]]:
    """A mod may add keys to an event, and we cannot know what those hold."""
    return lambda data: data.keys() - shared


def _arguments_of_add_on(data: Data) -> Collection[str]:
    """An order's entry also has the tool's result, as `text`."""
    if data.get("tool") == SAY or not is_from_add_on(str(data.get("tool"))):
        return ()
    return [key for key in ("args", "text") if data.get(key) not in (None, "", "{}")]


# What is cut last from a text comes first.
_ROWS = (
    Kind(MISSED, VITAL, ("丢失", "losses"), sentences.missed),
    Kind(
        DIED, VITAL, ("死亡", "deaths"), sentences.died, "death dead die killed", Alert.IN_GROUP,
        from_game=True, places=_all_but("cause", "by", "dimension"), fold_from=3,
    ),
    Kind(
        VANISHED, VITAL, ("失踪", "vanishings"), sentences.vanished, "vanish disappeared 消失",
        Alert.IN_GROUP, places=_all_but("dimension", "carried"),
    ),
    Kind(REAPPEARED, VITAL, ("找回", "reappearances"), sentences.reappeared, ends=VANISHED),
    Kind(
        HURT, NOTABLE, ("重伤", "injuries"), sentences.hurt, "injury injured damage 受伤", Alert.IN_GROUP,
        from_game=True, places=_all_but("health", "max_health", "by"),
    ),
    Kind(
        REVIVED, VITAL, ("复活", "revivals"), sentences.revived, "revival revive", Alert.IN_GROUP, fold_from=3
    ),
    Kind(LINK, NOTABLE, ("掉线", "outages"), sentences.link, "outage links", Alert.IN_GROUP, fold_from=3),
    Kind(ORDER, CHANGE, ("预约", "orders"), sentences.order, places=_arguments_of_add_on),
    Kind(
        TOOL_BROKE, CHANGE, ("工具损坏", "broken tools"), sentences.tool_broke, "tool tools 工具",
        Alert.IN_PRIVATE, from_game=True, places=_all_but("item", "item_name"),
    ),
    Kind(
        BACKPACK_FULL, CHANGE, ("背包已满", "full backpacks"), sentences.backpack_full,
        "backpack full 背包 背包满", Alert.IN_PRIVATE, from_game=True, places=_all_but(),
    ),
    Kind(TASK, CHANGE, ("换工作", "tasks"), sentences.task, "任务 工作", Alert.ON_REQUEST),
    Kind(ARRIVED, ROUTINE, ("出现", "arrivals"), sentences.arrived, "arrival arrive 到达", Alert.ON_REQUEST),
    Kind(CHAT, NOTABLE, ("聊天", "chats"), sentences.chat, from_game=True, is_talk=True),
    Kind(SAID, NOTABLE, ("发言", "speech"), sentences.said, "say", is_talk=True),
    Kind(ADD_ON, CHANGE, ("其他", "other"), sentences.of_add_on, from_game=True, places=_all_but()),
    Kind(LEFT, ROUTINE, ("离开", "departures"), sentences.left, "leave departure", Alert.ON_REQUEST),
    Kind(COMMAND, ROUTINE, ("命令", "commands"), sentences.command, places=_arguments_of_add_on),
    Kind(
        OWNER_JOINED, ROUTINE, ("上线", "logins"), sentences.owner_joined, "login",
        from_game=True, places=_all_but("player", "player_name"),
    ),
)  # fmt: skip
TABLE = {kind.id: kind for kind in _ROWS}


def of(kind: str) -> Kind:
    return TABLE.get(kind) or TABLE[ADD_ON]


def of_talk() -> frozenset[str]:
    return frozenset(kind.id for kind in TABLE.values() if kind.is_talk)


def ours() -> list[str]:
    return [id for id in TABLE if id != ADD_ON]


def offered() -> list[str]:
    """Those that are worth asking for. Every reader gets `missed` unasked."""
    return [id for id in ours() if id != MISSED and not of(id).ends]


def alertable() -> list[str]:
    return [kind.id for kind in TABLE.values() if kind.alert]


def default_alerts(*, private: bool) -> list[str]:
    """What a chat is told of while it has chosen nothing."""
    wanted = Alert.IN_PRIVATE if private else Alert.IN_GROUP
    return [kind.id for kind in TABLE.values() if wanted in kind.alert]


def meant(word: str) -> list[str]:
    """Those of our kinds that a word stands for: `Deaths`, `死亡` and `died,hurt` all find `died`."""
    parts = set(re.split("[,、]", name_key(word)))
    kinds = map(of, ours())
    return [
        each.id for each in kinds if parts & {each.id, *map(name_key, each.name), *each.other_words.split()}
    ]


def kinds_meant(words: Iterable[str]) -> frozenset[str]:
    """Each word itself, and those of our kinds that it stands for."""
    return with_endings({kind for word in words for kind in (word, *meant(word))})


def with_endings(asked: Collection[str]) -> frozenset[str]:
    return frozenset([*asked, *(kind.id for kind in TABLE.values() if kind.ends and kind.ends in asked)])


def note_on_unknown(words: Iterable[str]) -> str:
    """Empty, unless one of the words stands for none of our kinds."""
    if unknown := [word for word in words if not meant(word)]:
        if GATHERED in unknown:
            return "What maids have gathered makes no entries; `report` has it."
        return f"Only an add-on could record {listed(unknown, 8)}. The usual kinds are: {listed(offered())}."
    return ""
