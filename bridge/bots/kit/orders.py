"""The commands that make a maid do something. The daemon decides whether the sender may."""

import re
from contextlib import suppress
from typing import Any

from . import calls, names
from .bot import Sender
from .calls import ACTED, SWITCH_TASK
from .daemon import Problem, reference
from .kit import Kit
from .replies import Refusal, switch
from .text import plain
from .words import WORDS, Words

SWITCH_SIT, SWITCH_FOLLOW, SWITCH_SCHEDULE = "switch_sit", "switch_follow_state", "switch_schedule"
_COMMAND_FOR = {SWITCH_SIT: "sit", SWITCH_FOLLOW: "follow", SWITCH_SCHEDULE: "schedule"}
MAX_CHOICES = 60


async def _call(
    kit: Kit, chat: str, player: str | None, maid: str, tool: str, args: dict[str, Any]
) -> list[Any]:
    """A result for each maid. Raises if nothing was sent because of what was typed."""
    maids = await calls.select(kit.daemon, chat, maid, player)
    result = await calls.call(kit.daemon, chat, maids, tool, args, player)
    results: list[Any] = result.get("results", [result])
    if all(each["code"] == "INVALID" for each in results):
        raise Refusal(_invalid(kit.words, results[0].get("problem", {})))
    return results


def _invalid(words: Words, problem: Any) -> str:
    typed, choices = plain(problem.get("given", "")), problem.get("choices", [])[:MAX_CHOICES]
    if problem.get("argument") == "schedule":
        return words.say("unknown_schedule", typed, words.joined(names.schedule(words, id) for id in choices))
    if problem.get("argument") != "task_id":
        return words.say("unsupported")
    if command := _COMMAND_FOR.get(problem.get("tool")):
        return words.say("other_command", words.command(command))
    return words.say("unknown_task", typed, words.joined(names.task(words, id) for id in choices))


async def _choose(
    kit: Kit, chat: str, player: str | None, given: list[str], tool: str, argument: str
) -> list[Any]:
    """The choice is the first word, as a rule. But it may have two words, or stand behind the name."""
    readings = [(given[:1], given[1:]), (given[:2], given[2:]), (given[-1:], given[:-1])]
    first: Exception | None = None
    for choice, maid in dict.fromkeys((" ".join(choice), " ".join(maid)) for choice, maid in readings):
        try:
            return await _call(kit, chat, player, maid, tool, {argument: choice})
        except (Refusal, Problem) as error:
            if isinstance(error, Problem) and error.kind != "not_found":
                if first is None or choice == given[-1]:
                    raise
                continue
            first = first or error
    assert first
    raise first


async def give(command: str, kit: Kit, sender: Sender, given: list[str]) -> str:
    words, player = kit.words, await kit.pairing.player_of(sender.platform, sender.account)
    if not given and command in ("task", "schedule"):
        raise Refusal(words.usage(command))
    await kit.daemon.need_bindings(sender.chat)
    try:
        if command == "task":
            results = await _choose(kit, sender.chat, player, given, SWITCH_TASK, "task_id")
        elif command == "schedule":
            results = await _choose(kit, sender.chat, player, given, SWITCH_SCHEDULE, "schedule")
        else:
            on, maid = _switch_and_name(given)
            tool = SWITCH_SIT if command == "sit" else SWITCH_FOLLOW
            results = await _call(kit, sender.chat, player, maid, tool, {command: on})
    except Problem as problem:
        if problem.data.get("reason") == "not_owner" and not player:
            raise Refusal(f"{words.say('not_owner')}\n{words.say('unknown_speaker')}") from None
        raise
    by_outcome: dict[str, list[str]] = {}
    for result in results:
        by_outcome.setdefault(_outcome(words, command, result), []).append(plain(result.get("name", "")))
    text = "\n".join(
        words.say("named", words.joined(who), outcome) if any(who) else outcome
        for outcome, who in by_outcome.items()
    )
    if not any(each["code"] in (*ACTED, "UNKNOWN") for each in results):
        raise Refusal(text)
    if command == "task" and len(results) == 1 and (hindrance := await _hindrance(kit, results[0])):
        return words.say("noted", text, hindrance)
    return text


def _switch_and_name(given: list[str]) -> tuple[bool, str]:
    for word, rest in ((given[:1], given[1:]), (given[-1:], given[:-1])):
        if (on := switch("".join(word))) is not None:
            return on, " ".join(rest)
    return True, " ".join(given)


def _outcome(words: Words, command: str, result: Any) -> str:
    code = result["code"]
    if code not in ACTED:
        return (
            _invalid(words, result.get("problem", {}))
            if code == "INVALID"
            else words.say(code if code in WORDS else "UNKNOWN")
        )
    args = result["args"]
    if command == "task":
        done = words.say("on_task" if code == "NO_CHANGE" else "to_task", names.task(words, args["task_id"]))
    elif code == "NO_CHANGE":
        return words.say(code)
    elif command == "schedule":
        done = words.say("to_schedule", names.schedule(words, args["schedule"]))
    else:
        done = words.say(f"{command} {args[command]}")
    if code in ("OK", "NO_CHANGE"):
        return done
    # Our mod names the game's conditions that are not met, as in `unmet: has_bow, has_arrow`.
    unmet = [each.replace("_", " ") for each in re.findall(r"(?:unmet:|,) has_(\w+)", result["text"])]
    return (
        words.say("noted", words.say(code, done), plain(words.joined(unmet)))
        if unmet
        else words.say(code, done)
    )


async def _hindrance(kit: Kit, result: Any) -> str | None:
    """Why she will not start on her new task yet. The game says that only in English."""
    if result["code"] in ACTED and names.short_id(result["args"]["task_id"]) != "idle":
        with suppress(Problem):
            values = (await kit.daemon.ask("GET", "maids", reference(result)))["values"]
            if values.get("activity", "").rpartition(":")[2] in ("idle", "rest"):
                return kit.words.say("off_duty")
            if values.get("sitting") == "yes":
                return kit.words.say("is_sitting")
    return None
