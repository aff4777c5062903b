"""Which maids somebody's words mean."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

from bridge.base import methods
from bridge.base.errors import Ambiguous, NotFound
from bridge.base.methods import MaidRow
from bridge.base.text import is_part, name_key
from bridge.base.words import Words, plain
from bridge.chat.commands import line
from bridge.chat.commands.exchange import NOT_PAIRED, UNBOUND, Exchange, Refusal
from bridge.game import names
from bridge.game.mirror.records import DIED
from bridge.maids.chooser import COMMAND_ID_LENGTH, TAG
from bridge.maids.roster import absence
from bridge.maids.several import means_everyones, means_his_own, split_list

MAX_CANDIDATES = 10
_MY_MAID = ("my maid", "我的", "我的女仆")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_AROUND_OWNER = re.compile(r"^@|(的女仆|的|['’]s( maids?)?)$", re.IGNORECASE)

NO_MAIDS = ("还没有见到任何女仆。", "No maids are known.")
NOBODY = ("没有符合的女仆。", "No maid fits.")
_NOT_FOUND = ("没有叫“{}”的女仆。现有：{}", 'No maid is called "{}". There are: {}')
_AMBIGUOUS = ("有多位女仆符合，请写明是哪位：{}", "Several maids fit. Say which: {}")


class NoSuchMaid(Refusal):
    pass


class Selection(NamedTuple):
    rows: list[MaidRow]
    owners: Sequence[str] = ()  # The players, if the words named those and not maids.


def reference(her: Any) -> str:
    """What finds her again, from a row, a summary or a result."""
    return f"{her['server']}/{her['id']}"


def handle(her: MaidRow) -> str:
    """Her name as people can type it. No two maids have the same."""
    return plain(her.get("handle") or f"{plain(her['name'])}{TAG}{her['id']}", 200)


def label(words: Words, her: MaidRow, *notes: str) -> str:
    return words.noted(handle(her), names.player(words, her["owner_name"], her["owner"]), *notes)


def away(words: Words, her: MaidRow) -> str:
    return "" if her["present"] else absence(words, her["left_reason"], her["left_seen"])


def choices(words: Words, rows: Sequence[MaidRow]) -> str:
    labels = (label(words, her, away(words, her)) for her in rows[:MAX_CANDIDATES])
    return words.joined(labels) + "…" * (len(rows) > MAX_CANDIDATES)


def candidates(error: Ambiguous, rows: Iterable[MaidRow]) -> list[MaidRow]:
    listed: Any = error.data["candidates"]
    fitting = set(map(reference, listed))
    return [her for her in rows if reference(her) in fitting]


def the_one(exchange: Exchange, rows: Sequence[MaidRow]) -> MaidRow:
    if len(rows) > 1:
        raise exchange.refusal(_AMBIGUOUS, choices(exchange.words, rows))
    return rows[0]


async def in_reach(exchange: Exchange, owner: str | None = None) -> list[MaidRow]:
    return (await exchange.ask(methods.Roster(owner=owner, **exchange.sender)))["maids"]


async def of_players(exchange: Exchange, players: Iterable[str]) -> list[MaidRow]:
    rows = []
    for player in players:
        with suppress(NotFound):  # The game has not shown him yet.
            rows += await in_reach(exchange, player)
    return rows


async def select(exchange: Exchange, given: Sequence[str], *, to_read: bool = False) -> Selection:
    """With no words, a read is about all maids, and a command about the only one that can be meant."""
    if not (rows := await in_reach(exchange)):
        is_bound = await exchange.ask(methods.Bindings(**exchange.sender))
        raise exchange.refusal(
            NO_MAIDS if is_bound or (exchange.request.private and exchange.own_players) else UNBOUND
        )
    if means_everyones(line.bare(*given)):
        return Selection(rows)
    if line.keyword(*given) in _MY_MAID and not to_read:
        return Selection([_only_one(exchange, (await select(exchange, ["all"])).rows)])
    if means_his_own(line.bare(*given)) or line.keyword(*given) in _MY_MAID:
        if exchange.own_players:
            return await _by_owner(exchange, exchange.own_players)
        if len({her["owner"] for her in rows}) > 1:
            raise exchange.refusal(NOT_PAIRED)
        return Selection(rows)
    if any(map(exchange.mentioned, given)):
        return await _by_owner(exchange, exchange.players_named(given))
    if found := await _by_name(exchange, given, rows):
        return Selection([found])
    if not line.bare(*given):
        return Selection(
            rows
            if to_read
            else [_only_one(exchange, await of_players(exchange, exchange.own_players) or rows)]
        )
    if owners := _owners_called(exchange, line.bare(*given), rows, to_read):
        return await _by_owner(exchange, owners)
    several = [
        await _by_name(exchange, [word], rows) for word in split_list(",".join(given)) if line.bare(word)
    ]
    if several and all(several):
        return Selection(list({reference(her): her for her in several if her}.values()))
    raise NoSuchMaid(exchange.say(_NOT_FOUND, exchange.shown(*given), choices(exchange.words, rows)))


async def _by_owner(exchange: Exchange, players: Sequence[str]) -> Selection:
    if not (rows := await of_players(exchange, players)):
        raise exchange.refusal(NOBODY)
    return Selection(rows, list(dict.fromkeys(filter(None, (her["owner"] for her in rows)))))


def _owners_called(exchange: Exchange, text: str, rows: list[MaidRow], to_read: bool) -> list[str]:
    """Anybody can take any nickname, so one only serves to read, and a player's name goes first."""
    key = name_key(_AROUND_OWNER.sub("", text)) or text
    owners = {her["owner"] for her in rows if her["owner"] and name_key(her["owner_name"] or "") == key}
    accounts = [
        account for nickname, account in exchange.accounts_by_nickname.items() if name_key(nickname) == key
    ]
    return sorted(owners) or (exchange.players_of(accounts[0]) if to_read and len(accounts) == 1 else [])


async def _by_name(exchange: Exchange, given: Sequence[str], rows: list[MaidRow]) -> MaidRow | None:
    """Her name may have brackets or punctuation of its own, so it is tried as typed first."""
    for name in dict.fromkeys(filter(None, (" ".join(given), line.bare(*given)))):
        try:
            her = await exchange.ask(methods.OneMaid(maid=name, **exchange.sender))
        except NotFound:
            continue
        except Ambiguous as error:
            fits = candidates(error, rows)
        else:
            fits = [next((row for row in rows if reference(row) == reference(her)), her)]
        if meant := [each for each in fits if is_meant(name, each)]:
            return the_one(exchange, meant)
    return None


def is_meant(typed: str, her: MaidRow, *, by_part: bool = True) -> bool:
    """A stray word fits somebody by chance: `me` is in Meiling, `我` in 我妻由乃, and `2` starts an id.

    So a part must be whole words of her name or, where words have no spaces between them, two characters.
    """
    key, own = name_key(typed), (her["name"], *her["aliases"])
    if not any(is_part(key, name_key(each)) for each in own):  # It is an id, or has a tag or a server.
        return len(typed) >= COMMAND_ID_LENGTH or not her["id"].startswith(typed.lower())
    if key in map(name_key, own) or not by_part:
        return key in map(name_key, own)
    return any(key in _parts(each) for each in own) if key.isascii() else len(key) > 1


def _parts(name: str) -> set[str]:
    """Each run of its words, as in `Hakurei Reimu`, `HakureiReimu` or `女仆12号`."""
    text = unicodedata.normalize("NFKC", plain(name, 100))
    words = list(_WORD.finditer(text))
    return {name_key(text[a.start() : b.end()]) for a, b in combinations_with_replacement(words, 2)}


def _only_one(exchange: Exchange, rows: list[MaidRow]) -> MaidRow:
    return the_one(exchange, living(rows))


def living(rows: list[MaidRow]) -> list[MaidRow]:
    """If all are dead, all, so that the reply is about them."""
    return [her for her in rows if her.get("left_reason") != DIED] or rows
