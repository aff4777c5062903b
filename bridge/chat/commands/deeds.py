"""The commands that make a maid do something. The methods decide whether the sender may."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from bridge.base import methods
from bridge.base.methods import CallResult, MaidRow
from bridge.chat.commands import line
from bridge.chat.commands.exchange import Exchange, Misuse, Refusal
from bridge.chat.commands.selection import NoSuchMaid, handle, living, reference, select, the_one
from bridge.chat.outcome_words import outcomes, refusal
from bridge.game.schemas import game_words
from bridge.game.schemas.choices import meanings
from protocol.codes import ACCEPTED, ACTED, Code
from protocol.messages import SAY, SWITCH_TASK

MAX_CHOICE_WORDS = 3
_HER_NAME = re.compile(r"([^:：]*)[:：](?!//|(?<=[0-9].)[0-9])\s*(.*)")  # Not 12:30, and no address.

_NOT_AT_WORK = (
    "她正坐着，/maid.sit 关 之后才会工作。",
    "She is sitting, and works only after /maid.sit off.",
)
_ORDER_IT = (
    "要等她回到世界（加载或复活）后再执行，请发送 /maid.at 加载 {}",
    "To order it for when she is back in the world, loaded or revived, send /maid.at loaded {}",
)


async def task(exchange: Exchange, given: list[str]) -> str:
    choice, rows = await _choice_and_maids(exchange, given, game_words.TASKS)
    results = await _call(exchange, rows, SWITCH_TASK, {"task_id": choice})
    text = _reply(exchange, SWITCH_TASK, results)
    if len(rows) == 1 and results[0]["code"] in ACTED and not results[0]["args"]["task_id"].endswith(":idle"):
        her = await exchange.ask(methods.OneMaid(maid=reference(rows[0]), **exchange.sender))
        if her["values"].get("sitting") == "yes":  # The game does not say so when it switches her task.
            return f"{text}\n{exchange.say(_NOT_AT_WORK)}"
    return text


async def schedule(exchange: Exchange, given: list[str]) -> str:
    choice, rows = await _choice_and_maids(exchange, given, game_words.SCHEDULES)
    return await _run(exchange, rows, game_words.SWITCH_SCHEDULE, {"schedule": choice})


async def switch(tool: str, argument: str, exchange: Exchange, given: list[str]) -> str:
    """`on` or `off` may stand before her name or behind it. It is `on` unless given."""
    readings = [(line.switch(*given[:1]), given[1:]), (line.switch(*given[-1:]), given[:-1]), (True, given)]
    on, named = next(each for each in readings if each[0] is not None)
    if line.switch(*named) is not None:
        raise Misuse(*named)
    return await _run(exchange, (await select(exchange, named)).rows, tool, {argument: on})


async def without_arguments(tool: str, exchange: Exchange, given: list[str], **fixed: bool) -> str:
    return await _run(exchange, (await select(exchange, given)).rows, tool, fixed)


async def say(exchange: Exchange, given: list[str]) -> str:
    """Her name, if any, ends with a colon. Several words before one may also be a part of the text."""
    text, rows = line.as_sentence(given), []
    if found := _HER_NAME.fullmatch(text):
        try:
            text, rows = found[2], (await select(exchange, found[1].split())).rows
        except NoSuchMaid:
            if " " not in found[1].strip():
                raise
    if not line.bare(text) or line.MENTION in text:
        raise Misuse
    rows = [the_one(exchange, living(rows or (await select(exchange, [])).rows))]
    result = await exchange.ask(
        methods.Say(text=text, maid=reference(rows[0]), when=exchange.when, **exchange.sender)
    )
    return _reply(exchange, SAY, [result | {"name": handle(rows[0])}])


async def ok(exchange: Exchange, given: list[str]) -> str:
    if not (number := line.number(*given)) and line.bare(*given):
        raise Misuse(*given)
    done = await exchange.ask(methods.Confirm(number=number, **exchange.sender))
    return _reply(exchange, done["tool"], done["results"], is_confirmed=True)


async def _choice_and_maids(
    exchange: Exchange, given: list[str], known: Collection[str]
) -> tuple[str, list[MaidRow]]:
    """The choice may have several words, and may stand before her name or behind it."""
    if not line.bare(*given):
        raise Misuse
    sizes = range(MAX_CHOICE_WORDS, 0, -1)
    readings = [(given[:size], given[size:]) for size in sizes] + [
        (given[-size:], given[:-size]) for size in sizes
    ]
    for choice, named in readings:
        if meanings(line.bare(*choice), known):
            return line.bare(*choice), (await select(exchange, named)).rows
    with suppress(Refusal):
        await select(exchange, given)
        raise Misuse  # He has only said who.
    # It may be an add-on's task, or an alias from the config. Those are one word.
    try:
        return exchange.shown(line.bare(given[0])), (await select(exchange, given[1:])).rows
    except NoSuchMaid as first:
        try:
            return exchange.shown(line.bare(given[-1])), (await select(exchange, given[:-1])).rows
        except NoSuchMaid:
            raise first from None


async def _call(exchange: Exchange, rows: list[MaidRow], tool: str, args: dict[str, Any]) -> list[CallResult]:
    handles = {reference(her): handle(her) for her in living(rows)}
    asked = {"tool": tool, "args": args, "when": exchange.when, **exchange.sender}
    if len(handles) == 1:
        results = [await exchange.ask(methods.Call(maid=next(iter(handles)), **asked))]
    else:
        results = (await exchange.ask(methods.CallMany(maids=list(handles), **asked)))["results"]
    if all(each["code"] == Code.INVALID for each in results):
        raise Refusal(refusal(exchange.words, tool, results[0].get("problem", {})))
    for each in results:
        each["name"] = handles.get(reference(each), each["name"])
    return results


async def _run(exchange: Exchange, rows: list[MaidRow], tool: str, args: dict[str, Any]) -> str:
    return _reply(exchange, tool, await _call(exchange, rows, tool, args))


def _reply(
    exchange: Exchange, tool: str, results: Sequence[CallResult], *, is_confirmed: bool = False
) -> str:
    text = outcomes(exchange.words, tool, results)
    if any(each["code"] == Code.OFFLINE for each in results) and not is_confirmed:
        text += f"\n{exchange.say(_ORDER_IT, exchange.shown(*line.split(exchange.request.line)))}"
    if not any(each["code"] in (*ACCEPTED, Code.UNKNOWN) for each in results):
        raise Refusal(text)
    return text
