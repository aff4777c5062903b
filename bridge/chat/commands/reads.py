"""The commands that only read."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from bridge.access.facts import PLACES
from bridge.base import methods
from bridge.base.methods import Entry, MaidRow
from bridge.base.words import plain
from bridge.chat.commands import line
from bridge.chat.commands.exchange import PAGE_LINES, Exchange, page_count
from bridge.chat.commands.selection import NO_MAIDS, away, in_reach, label, reference, select
from bridge.chat.entry_lines import fold
from bridge.chat.report_words import report_text
from bridge.game import names
from bridge.game.mirror.records import DIED
from bridge.game.mirror.vitals import CARRIED, DIMENSION_KEY, EMPTY, POSITION_KEY
from bridge.journal.wording import entry_words
from bridge.maids.roster import GONE, GONE_MEANS, state_line
from protocol.messages import FREE_SLOTS, SWITCH_TASK, USES_LEFT

HISTORY_SECONDS = 24 * 3600.0
MAX_HISTORY_SECONDS = 10**9
MAX_IN_HISTORY = 5  # Maids who are named one by one. Each costs some searches of the journal.
BAGS_ON_A_PAGE = 3
TASKS_IN_A_LINE = 6
# Each group is asked for by itself, so that routine entries cannot crowd out a death.
_HISTORY_KINDS = (["died", "revived", "vanished"], ["hurt", "link"], ["task", "backpack_full", "tool_broke"])
_AMOUNTS = {FREE_SLOTS: ("空位", "free slots"), USES_LEFT: ("主手剩余耐久", "uses left in her main hand")}

_NOT_KNOWN = ("游戏没有提供", "the game does not say")
_HELD_BACK = (
    "坐标不公开。她的主人可以私聊机器人查看，或者在这里发送 /maid.share 开。",
    "Coordinates are held back. Her owner can ask in a private chat, or send /maid.share on here.",
)
_NO_NEWS = ("最近 {:g} 小时没有记录到什么事。", "Nothing was recorded in the last {:g} h.")
_ONLY_NEWEST = ("记录太多，只统计了最近的。", "There is more; only the newest entries are counted.")
_TOO_MANY = ("一次最多写 {} 位女仆。", "Name {} maids at most.")
_TASKS = ("可选的工作：\n{}", "Tasks:\n{}")
_GAME_DOWN = (
    "连不上游戏 {}，那里的女仆只有旧数据。",
    "The game {} is not connected, so what is known of its maids is old.",
)
_GAME_SILENT = (
    "游戏 {} 暂时没有回应，那里的女仆只有旧数据。",
    "The game {} is not answering, so what is known of its maids is old.",
)
_ELSEWHERE = (
    "另有 {} 位女仆在本聊天没有绑定的世界里，请私聊机器人发送 /maid.list 查看。",
    "Maids in worlds that this chat is not bound to: {}. Send /maid.list in a private chat to see them.",
)

# What is said of one maid in place of her health and task, given her row with its values.
Facts = Callable[[Exchange, MaidRow], Awaitable[str | None]]


async def _maids_and_page(
    exchange: Exchange, given: list[str], size: int
) -> tuple[list[MaidRow], int, list[str]]:
    """A last number is a page only if there is such a page. Otherwise it is a part of a name."""
    page = line.number(*given[-1:])
    if page and page <= page_count(len(await in_reach(exchange)), size):
        rows = (await select(exchange, given[:-1], to_read=True)).rows
        if page <= page_count(len(rows), size):
            return rows, page, given[:-1]
    return (await select(exchange, given, to_read=True)).rows, 1, given


async def _each_maid(command: str, size: int, facts: Facts, exchange: Exchange, given: list[str]) -> str:
    words, (rows, page, given) = exchange.words, await _maids_and_page(exchange, given, size)
    servers, lines, notes = (await exchange.ask(methods.Status()))["servers"], [], {}
    for row in rows[(page - 1) * size : page * size]:
        her = await exchange.ask(methods.OneMaid(maid=reference(row), **exchange.sender))
        told = await facts(exchange, her)
        said = state_line(words, her, servers[her["server"]]["state"], told)
        lines.append(words.named(label(words, row), said.text))
        if her.get("left_reason") == DIED and told:
            lines.append(told)
        if words.is_english and said.why_old == words.say(GONE):
            notes[GONE_MEANS] = True
        if facts is _place and PLACES in her.get("held_back", ()):
            notes[exchange.say(_HELD_BACK)] = True
    again = " ".join(
        [command, *(f"@{exchange.shown(word)}" if exchange.mentioned(word) else word for word in given)]
    )
    return "\n".join([*lines, *notes, *exchange.footer(page, page_count(len(rows), size), again)])


async def _nothing_else(exchange: Exchange, her: MaidRow) -> None:
    return None


async def _place(exchange: Exchange, her: MaidRow) -> str | None:
    """For a dead maid, the entry of her death, which has her tombstone."""
    if her.get("left_reason") == DIED:
        found = await exchange.ask(
            methods.History(maid=reference(her), kinds=[DIED], limit=1, **exchange.sender)
        )
        return next(
            (entry_words(exchange.words, each) for each in found["entries"] if each["maid"] == her["id"]),
            None,
        )
    values = her["values"]
    dimension = names.dimension(exchange.words, values.get(DIMENSION_KEY, ""))
    place = f"{dimension} {plain(values.get(POSITION_KEY, ''))}"
    return place.strip() or exchange.say(_NOT_KNOWN)


def _amount(exchange: Exchange, key: str, value: str) -> str:
    if key in _AMOUNTS:
        return plain(value).replace(" of ", "/")
    return exchange.say(("空", "empty")) if value == EMPTY else plain(value, 800)


async def _things(exchange: Exchange, her: MaidRow) -> str | None:
    if her.get("left_reason") == DIED:
        return None
    values: Mapping[str, str] = her["values"]
    parts = [
        f"{exchange.say(place)} {_amount(exchange, key, values[key])}"
        for key, place in (CARRIED | _AMOUNTS).items()
        if values.get(key, "") not in ("", "None")
    ]
    return exchange.say(("；", "; ")).join(parts) or exchange.say(_NOT_KNOWN)


status = partial(_each_maid, "status", PAGE_LINES, _nothing_else)
where = partial(_each_maid, "where", PAGE_LINES, _place)
bag = partial(_each_maid, "bag", BAGS_ON_A_PAGE, _things)


def _span_and_name(given: list[str]) -> tuple[float, list[str]]:
    readings = [(given[-2:], given[:-2]), (given[-1:], given[:-1]), (given[:1], given[1:])]
    spans = ((line.seconds(*span), named) for span, named in readings)
    return next(
        ((min(span, MAX_HISTORY_SECONDS), named) for span, named in spans if span), (HISTORY_SECONDS, given)
    )


async def history(exchange: Exchange, given: list[str]) -> str:
    within, named = _span_and_name(given)
    rows, owners = await select(exchange, named, to_read=True)
    filters: list[dict[str, Any]] = [{"owner": each} for each in owners] or [
        {"maid": reference(her)} for her in rows
    ]
    if not owners and len(rows) == len(await in_reach(exchange)) and (len(rows) > 1 or not line.bare(*named)):
        filters = [{}]
    if len(filters) > MAX_IN_HISTORY:
        raise exchange.refusal(_TOO_MANY, MAX_IN_HISTORY)
    entries: dict[int, Entry] = {}
    is_cut = False
    for only in filters:
        for kinds in _HISTORY_KINDS:
            found = await exchange.ask(
                methods.History(kinds=kinds, within=within, limit=500, **only, **exchange.sender)
            )
            entries |= {each["id"]: each for each in found["entries"]}
            is_cut |= found["more"]
    text = fold(exchange.words, [entries[id] for id in sorted(entries)], exchange.now, PAGE_LINES)
    lines = [text or exchange.say(_NO_NEWS, round(within / 3600, 2))]
    is_held_back = any(PLACES in each.get("held_back", ()) for each in entries.values())
    return "\n".join(
        lines + [exchange.say(_ONLY_NEWEST)] * is_cut + [exchange.say(_HELD_BACK)] * is_held_back
    )


async def report(exchange: Exchange, given: list[str]) -> str:
    within, named = _span_and_name(given)
    rows, owners = await select(exchange, named, to_read=True)
    result = await exchange.ask(methods.Report(within=within, **exchange.sender))
    chosen = {(her["server"], her["first_id"]) for her in rows}
    if owners:
        result["maids"] = [her for her in result["maids"] if her["owner"] in owners]
    elif line.bare(*named):
        result["maids"] = [her for her in result["maids"] if (her["server"], her["first_id"]) in chosen]
    return report_text(exchange.words, result, exchange.now)


async def tasks(exchange: Exchange, given: list[str]) -> str:
    await select(exchange, [], to_read=True)
    tools = await exchange.ask(methods.Tools(portable=True, **exchange.sender))
    switches = [tool["parameters"]["properties"]["task_id"] for tool in tools if tool["name"] == SWITCH_TASK]
    if not (labels := [names.task(exchange.words, id) for each in switches for id in each.get("enum", ())]):
        raise exchange.refusal(NO_MAIDS)
    starts = range(0, len(labels), TASKS_IN_A_LINE)
    lines = [exchange.words.joined(labels[start : start + TASKS_IN_A_LINE]) for start in starts]
    return exchange.say(_TASKS, exchange.page(lines, given, "tasks"))


async def list_maids(exchange: Exchange, given: list[str]) -> str:
    """The admin sees every maid in private. A group is shown only the worlds that it has maids in."""
    words, everybody = exchange.words, (await exchange.ask(methods.Roster()))["maids"]
    servers, rows = (await exchange.ask(methods.Status()))["servers"], everybody
    if not exchange.request.private:
        worlds = {her["world"] for her in await in_reach(exchange)}
        rows = [her for her in everybody if her["world"] in worlds]
    lines = [
        label(words, her, plain(her["server"]) if len(servers) > 1 else "", away(words, her))
        for her in sorted(rows, key=lambda her: not her["present"])
    ]
    troubles = [
        exchange.say(_GAME_DOWN if server["state"] == "connecting" else _GAME_SILENT, plain(name))
        for name, server in servers.items()
        if server["state"] != "live" and (rows is everybody or any(her["server"] == name for her in rows))
    ]
    page = exchange.page(lines, given, "list") or ("" if everybody else exchange.say(NO_MAIDS))
    hidden = exchange.say(_ELSEWHERE, len(everybody) - len(rows)) if len(rows) < len(everybody) else ""
    return "\n".join(filter(None, [*troubles, page, hidden]))
