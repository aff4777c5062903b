"""The commands that say which maids a chat is about, and whether it sees their places."""

from collections.abc import Sequence
from typing import Any

from bridge.base import methods
from bridge.base.errors import Ambiguous, Forbidden, NotFound
from bridge.base.methods import Access, BindingRow, MaidRow
from bridge.base.text import name_key
from bridge.base.words import Phrase, Words, plain
from bridge.chat.commands import line
from bridge.chat.commands.exchange import NOT_PAIRED, UNBOUND, Exchange, Misuse, switch_given
from bridge.chat.commands.selection import candidates, in_reach, is_meant, reference, the_one
from bridge.game import names
from bridge.maids.several import means_his_own

_OWNER = ("owner", "主人")
_ACCESSES: dict[str, Access] = {
    "control": "control",
    "控制": "control",
    "可控制": "control",
    "read": "read",
    "只读": "read",
}
_ACCESS_WORDS: dict[str, Phrase] = {"read": ("只读", "read only"), "control": ("可控制", "control")}
_VOICE = ("游戏内对话", "voice")
_VOICE_LOST = ("有女仆的对话由另一个聊天回答", "voice, but another chat answers for some or all")
_SHARED = ("坐标公开", "places shared")
_LAPSED = ("她换了主人，要控制或对话请重新绑定", "her owner has changed; bind again for control or voice")
_IS_PLAYER = ("{} 是玩家 {}", "{} is the player {}")
_BOUND = ("已绑定 {}。", "Bound to {}.")
_VOICE_AGAIN = (
    "要在游戏里和她对话，请再发送一次 /maid.voice 开。",
    "To answer for her in the game too, send /maid.voice on again.",
)
_NO_MAID = (
    "没有叫“{}”的女仆。/maid.list 会列出女仆；绑定玩家要写 /maid.bind 主人 玩家名。",
    'No maid is called "{}". /maid.list lists them, and a player is bound with /maid.bind owner PLAYER.',
)
_SEVERAL_ELSEWHERE = (
    "有多位女仆符合。请私聊机器人发送 /maid.list，再照着写她的名字。",
    "Several maids fit. Send /maid.list in a private chat, and give her name as it is shown there.",
)
_NO_BINDING = (
    "本聊天没有这条绑定。/maid.bindings 会列出现有的；按主人绑定的要按主人解除。",
    "This chat has no such binding. /maid.bindings lists them; one to an owner is undone by owner.",
)
_SURE = (
    "这会解除本聊天的全部 {} 条绑定，并关闭提醒和问候。确定的话，请发送 /maid.unbind 确认。",
    "That undoes all bindings here ({}), and ends alerts and greetings. If so, send /maid.unbind confirm.",
)
_UNBOUND = ("已解除绑定：{}。", "Unbound: {}.")
_NONE_OF_HIS = ("本聊天没有绑定你的女仆。", "This chat is not bound to a maid of yours.")
_ONLY_IN_A_GROUP = (
    "私聊里你总能看到自己的坐标。要对一个群公开或不再公开，请在那个群里发送这条命令。",
    "In private you always get your places. To show or hide them in a group, send this command there.",
)
_SHARE = {
    True: (
        "你的坐标在本聊天是公开的：这里的每个人都能看到你的女仆、她们的家和墓碑在哪里，还有你自己的位置和装备。",
        "Your places are shared: all here can see where your maids, their homes and tombstones are, "
        "and your own position and gear.",
    ),
    False: ("你的坐标在本聊天不公开。", "Your places are not shared with this chat."),
}


async def of_chat(exchange: Exchange) -> list[BindingRow]:
    return await exchange.ask(methods.Bindings(**exchange.sender))


async def needed(exchange: Exchange) -> list[BindingRow]:
    if not (rows := await of_chat(exchange)):
        raise exchange.refusal(UNBOUND)
    return rows


def subject(row: BindingRow) -> dict[str, Any]:
    """The params that name this binding."""
    if "owner" in row:
        return {"owner": row["owner"]}
    return {"maid": reference(row["maids"][0]) if row["maids"] else f"{row['server']}/{row['maid']}"}


def senders_own(exchange: Exchange, rows: Sequence[BindingRow]) -> list[BindingRow]:
    players = exchange.own_players
    return [
        row
        for row in rows
        if row.get("owner") in players or any(her["owner"] in players for her in row["maids"])
    ]


def _label(words: Words, row: BindingRow) -> str:
    if "owner" in row:
        return words.say(("{} 的所有女仆", "all maids of {}"), names.player(words, row["name"], row["owner"]))
    return plain(
        row["name"] or words.say(("一位已过期的女仆 {}", "a maid who has expired, {}"), row["maid"]), 100
    )


def _described(words: Words, row: BindingRow) -> str:
    notes = [words.say(("{} 位", "{} now"), len(row["maids"]))] * ("owner" in row)
    phrases = [
        _ACCESS_WORDS[row["access"]],
        *[_VOICE_LOST if row.get("voice_lost_to") else _VOICE] * row["voice"],
        *[_SHARED] * row["share"],
        *[_LAPSED] * row["lapsed"],
    ]
    return words.noted(_label(words, row), *notes, *map(words.say, phrases))


async def show(exchange: Exchange, given: list[str]) -> str:
    """An admin also learns which account is which player."""
    words, rows = exchange.words, await needed(exchange)
    accounts = {}  # A pairing has a row for each of its worlds.
    if exchange.request.admin:
        for each in await exchange.ask(methods.Pairings(chat=exchange.request.chat)):
            account = words.noted(plain(each["account"], 80), plain(each["nickname"]))
            accounts[
                words.say(_IS_PLAYER, account, names.player(words, each["player_name"], each["player"]))
            ] = True
    return exchange.page([_described(words, row) for row in rows] + list(accounts), given, "bindings")


async def _subjects_meant(
    exchange: Exchange, given: list[str], bound: Sequence[BindingRow] = ()
) -> list[dict[str, Any]]:
    """A mention is of an owner. `bound` go first, since a maid may have expired, or be in a closed world."""
    if line.keyword(*given[:1]) in _OWNER or any(map(exchange.mentioned, given)):
        named = given[1:] if line.keyword(given[0]) in _OWNER else given
        return [{"owner": player} for player in exchange.players_named(named)]
    if not line.bare(*given):
        raise Misuse
    for name in dict.fromkeys((" ".join(given), line.bare(*given))):
        hers = [
            row
            for row in bound
            if "maid" in row and name_key(name) in (row["maid"], name_key(row["name"] or ""))
        ]
        if len(hers) == 1:
            return [subject(hers[0])]
        if her := await _maid_called(exchange, name):
            return [{"maid": reference(her)}]
    raise exchange.refusal(_NO_MAID, exchange.shown(*given))


async def _maid_called(exchange: Exchange, name: str) -> MaidRow | None:
    """In a group, the worlds that it has maids in go first, and no other's maids are listed."""
    reach, everybody = await in_reach(exchange), (await exchange.ask(methods.Roster()))["maids"]
    rows = list({reference(her): her for her in (*reach, *everybody)}.values())
    worlds = {her["world"] for her in (rows if exchange.request.private else reach)}
    fits: list[MaidRow] = []
    for asked in ({}, exchange.sender):  # Only the second finds the chat's maids of a closed world.
        try:
            fits = [*fits, await exchange.ask(methods.OneMaid(maid=name, **asked))]
        except Ambiguous as error:
            fits += candidates(error, rows)
        except (NotFound, Forbidden):
            pass
        if here := [her for her in fits if her["world"] in worlds and is_meant(name, her)]:
            return the_one(exchange, here)
    # To bind one of these opens her world to the group, which must not happen by a slip.
    if len(elsewhere := [her for her in fits if is_meant(name, her, by_part=not worlds)]) > 1:
        raise exchange.refusal(_SEVERAL_ELSEWHERE)
    return next(iter(elsewhere), None)


async def bind(exchange: Exchange, given: list[str]) -> str:
    words, lines = exchange.words, []
    named, access = line.without_last(given, _ACCESSES)
    for each in await _subjects_meant(exchange, named):
        before = await of_chat(exchange)
        request = methods.Bind(
            chat=exchange.request.chat,
            access=_ACCESSES.get(access, "read"),
            these_worlds="owner" in each or None,
            **each,
        )
        rows = await exchange.ask(request)
        typed = [each.get("maid"), name_key(each.get("owner", ""))]
        changed = [
            row
            for row in rows
            if row not in before or {*subject(row).values(), name_key(row["name"] or "?")} & {*typed}
        ]
        lines += [words.say(_BOUND, _described(words, row)) for row in changed] or [
            words.say(_BOUND, exchange.shown(*named))
        ]
        if any(row["voice"] for row in rows) and not all(row["voice"] for row in changed):
            lines.append(words.say(_VOICE_AGAIN))
    return "\n".join(lines)


async def unbind(exchange: Exchange, given: list[str]) -> str:
    chat, before = exchange.request.chat, await needed(exchange)
    named, confirmed = line.without_last(given)
    is_all = not line.bare(*named) or means_his_own(line.bare(*named))
    if is_all and not confirmed:
        raise exchange.refusal(_SURE, len(before))
    rows = before
    for each in map(subject, before) if is_all else await _subjects_meant(exchange, named, before):
        try:
            rows = await exchange.ask(methods.Unbind(chat=chat, **each))
        except NotFound as error:  # Bindings to one maid from before and after a revival go together.
            if "player" in error.data:
                raise
    left = [subject(row) for row in rows]
    if not (undone := [_label(exchange.words, row) for row in before if subject(row) not in left]):
        raise exchange.refusal(_NO_BINDING)
    if not rows:
        await exchange.ask(methods.ChatSettings(chat=chat, alerts="unset", greet=False))
    return exchange.say(_UNBOUND, plain(exchange.words.joined(undone), 500))


async def share(exchange: Exchange, given: list[str]) -> str:
    on = switch_given(given)
    if not exchange.own_players:
        raise exchange.refusal(NOT_PAIRED)
    if exchange.request.private:
        raise exchange.refusal(_ONLY_IN_A_GROUP)
    if not (his := senders_own(exchange, await of_chat(exchange))):
        raise exchange.refusal(_NONE_OF_HIS)
    for row in his if on is not None else ():
        his = senders_own(
            exchange, await exchange.ask(methods.Bind(share=on, **subject(row), **exchange.sender))
        )
    return exchange.say(_SHARE[any(row["share"] for row in his)])
