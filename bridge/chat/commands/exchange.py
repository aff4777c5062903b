"""One typed command on its way to a reply."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from attrs import frozen

from bridge.base import methods
from bridge.base.methods.declare import Method
from bridge.base.words import Phrase, Words, plain
from bridge.chat.commands import line

PAGE_LINES = 15

R = TypeVar("R")

NOT_PAIRED = (
    "还不知道你是哪位玩家。请先发送 /maid.pair 你的游戏名。",
    "It is not known which player you are. Send /maid.pair and your name in the game.",
)
UNBOUND = (
    "本聊天还没有绑定女仆。玩家可以用 /maid.pair，管理员可以用 /maid.bind。",
    "This chat is not bound to any maid. A player can use /maid.pair, and an admin /maid.bind.",
)
ADMINS_ONLY = ("只有机器人的管理员可以这样做。", "Only the bot's admins may do that.")
_MEMBER_NOT_PAIRED = ("{} 还没有配对。", "{} is not paired.")
_PAGE = ("第 {}/{} 页。下一页：/maid.{}", "Page {} of {}. Next: /maid.{}")
_LAST_PAGE = ("第 {0}/{0} 页。", "Page {0} of {0}.")
_NO_PAGE = ("没有这一页，一共 {} 页。", "There is no such page. The last is {}.")


class Refusal(Exception):
    """Its message is the reply, in the chat's language."""


class Misuse(Exception):
    """These words do not fit the command, or some are missing. The reply adds the command's usage."""

    def __init__(self, *given: str) -> None:
        self.given = given


class Ask(Protocol):
    async def __call__(self, request: Method[R], /) -> R: ...


@frozen
class Exchange:
    """Commands reach maids only through `ask`, so they can tell nothing that the other methods hold back."""

    request: methods.ChatCommand
    words: Words
    ask: Ask
    players_of: Callable[[str], list[str]]  # The UUIDs of an account's players.
    accounts_by_nickname: Mapping[str, str]
    now: float
    when: str | None = None  # After `/maid at`.

    @property
    def sender(self) -> dict[str, Any]:
        """The params that say who asks."""
        return {"chat": self.request.chat, "account": self.request.account, "private": self.request.private}

    @property
    def own_players(self) -> list[str]:
        return self.players_of(self.request.account)

    def say(self, phrase: Phrase, *values: object) -> str:
        return self.words.say(phrase, *values)

    def refusal(self, phrase: Phrase, *values: object) -> Refusal:
        return Refusal(self.say(phrase, *values))

    def mentioned(self, word: str) -> Mapping[str, str] | None:
        return (self.request.mentions or [])[int(word[1:])] if word.startswith(line.MENTION) else None

    def shown(self, *given: str) -> str:
        """Typed words, to be said back."""
        members = map(self.mentioned, given)
        parts = (
            each.get("nickname") or each["account"] if each else word
            for word, each in zip(given, members, strict=True)
        )
        return plain(" ".join(parts), 160)

    def players_named(self, given: Sequence[str]) -> list[str]:
        """From one player's name, or the mention of one paired member."""
        if len(kept := [word for word in given if line.bare(word)]) != 1:
            raise Misuse(*kept[1:])
        if not (member := self.mentioned(kept[0])):
            return [line.player_name(kept[0])]
        if not (players := self.players_of(member["account"])):
            raise self.refusal(_MEMBER_NOT_PAIRED, self.shown(*kept))
        return players

    def page(self, lines: Sequence[str], given: Sequence[str], command: str) -> str:
        """For a command that takes only a page's number."""
        page = line.number(*given) if line.bare(*given) else 1
        if page is None:
            raise Misuse(*given)
        last = page_count(len(lines))
        if not 1 <= page <= last:
            raise self.refusal(_NO_PAGE, last)
        return "\n".join(
            [*lines[(page - 1) * PAGE_LINES : page * PAGE_LINES], *self.footer(page, last, command)]
        )

    def footer(self, page: int, last: int, command: str) -> list[str]:
        if page < last:
            return [self.say(_PAGE, page, last, f"{command} {page + 1}")]
        return [self.say(_LAST_PAGE, last)] if last > 1 else []


def page_count(lines: int, size: int = PAGE_LINES) -> int:
    return max(1, -(-lines // size))


def switch_given(given: Sequence[str]) -> bool | None:
    """For a command that takes only `on` or `off`. None if neither is given."""
    if (on := line.switch(*given)) is None and line.bare(*given):
        raise Misuse(*given)
    return on
