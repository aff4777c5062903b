"""What anybody in a bound chat can type. The daemon decides whether he may command a maid."""

from contextlib import suppress
from typing import Any

from nekro_agent.api.plugin import CmdCtl, CommandExecutionContext

from . import calls, daemon, names, prompt
from .calls import ACTED, SWITCH_TASK
from .daemon import Problem
from .replies import Line, Refusal, group, page_count, page_number, paged, reply, switch
from .settings import player_of
from .text import plain
from .words import WORDS, ago, joined, maid_label, owner_label, say, usage

SWITCH_SIT, SWITCH_FOLLOW, SWITCH_SCHEDULE = "switch_sit", "switch_follow_state", "switch_schedule"
_COMMAND_FOR = {SWITCH_SIT: "/maid.sit", SWITCH_FOLLOW: "/maid.follow", SWITCH_SCHEDULE: "/maid.schedule"}
MAX_CHOICES = 60


def _player(context: CommandExecutionContext) -> str | None:
    return player_of(context.adapter_key, context.user_id)


async def _status(context: CommandExecutionContext, words: list[str]) -> str:
    chat, player = context.chat_key, _player(context)
    await daemon.need_bindings(chat)
    rows = (await daemon.ask("GET", "roster", chat=chat))["maids"]
    # A number is a page only if there is such a page. Otherwise it may be a name.
    page = page_number(words[-1]) if words else None
    if page and page <= page_count(len(rows)):
        words = words[:-1]
    else:
        page = None
    maids = await calls.select(chat, " ".join(words), player)
    if maids.name:
        her = await daemon.ask("GET", "maids", maids.name, chat=chat, player=player)
        rows = [row for row in rows if daemon.reference(row) == daemon.reference(her)] or [her]
    elif maids.owner:
        rows = (await daemon.ask("GET", "roster", chat=chat, owner=maids.owner))["maids"]
    command = " ".join(["/maid.status", *map(plain, words)])
    return paged([_state(her) for her in rows], page, command) or say("no_maids")


def _state(her: Any) -> str:
    if her.get("left_reason") == "died":
        return say("named", maid_label(her), say("noted", say("absent died"), ago(her["age"])))
    health = f"{round(her['health'], 1):g}/{round(her['max_health'], 1):g}" if "health" in her else "?"
    line = say("state", maid_label(her), names.task(her.get("task", "?")), health)
    notes = [] if her["present"] else [names.absence(her["left_reason"], her["left_seen"])]
    if not her["fresh"]:
        notes.append(say("old", ago(her["age"])))
    return " ".join([line, *(f"[{note}]" for note in notes)])


async def _tasks(chat: str, page: str) -> str:
    await daemon.need_bindings(chat)
    tools = await daemon.ask("GET", "tools", chat=chat, portable="true")
    tasks = [
        names.task(id) for tool in tools if tool["name"] == SWITCH_TASK for id in prompt.choices_of(tool)
    ]
    if not tasks:
        raise Refusal(say("no_maids"))
    lines = [joined(tasks[start : start + 6]) for start in range(0, len(tasks), 6)]
    return say("tasks", "\n" + paged(lines, page_number(page), "/maid.tasks")).replace(" \n", "\n")


async def _bindings(chat: str, page: str) -> str:
    lines = []
    for row in await daemon.need_bindings(chat):
        notes = [say(row["access"]), *([say("voiced")] if row["voice"] else [])]
        if "owner" in row:
            notes.insert(0, say("count", len(row["maids"])))
        lines.append(say("noted", binding_label(row), joined(notes)))
    return paged(lines, page_number(page), "/maid.bindings")


def binding_label(row: Any) -> str:
    if "owner" in row:
        return say("maids_of", owner_label(row["name"], row["owner"]))
    return plain(row["name"]) if row["name"] else say("forgotten", plain(row["maid"]))


async def _call(context: CommandExecutionContext, maid: str, tool: str, args: dict[str, Any]) -> list[Any]:
    """A result for each maid. Raises if nothing was sent because of what was typed."""
    chat, player = context.chat_key, _player(context)
    result = await calls.call(chat, await calls.select(chat, maid, player), tool, args, player)
    results: list[Any] = result.get("results", [result])
    if all(each["code"] == "INVALID" for each in results):
        raise Refusal(_invalid(results[0].get("problem", {})))
    return results


def _invalid(problem: Any) -> str:
    given, choices = plain(problem.get("given", "")), problem.get("choices", [])[:MAX_CHOICES]
    if problem.get("argument") == "schedule":
        return say("unknown_schedule", given, joined(map(names.schedule, choices)))
    if problem.get("argument") != "task_id":
        return say("unsupported")
    if command := _COMMAND_FOR.get(problem.get("tool")):
        return say("other_command", command)
    return say("unknown_task", given, joined(map(names.task, choices)))


async def _choose(context: CommandExecutionContext, words: list[str], tool: str, argument: str) -> list[Any]:
    """The choice is the first word, as a rule. But it may have two words, or stand behind the name."""
    readings = [(words[:1], words[1:]), (words[:2], words[2:]), (words[-1:], words[:-1])]
    first: Exception | None = None
    for choice, maid in dict.fromkeys((" ".join(choice), " ".join(maid)) for choice, maid in readings):
        try:
            return await _call(context, maid, tool, {argument: choice})
        except (Refusal, Problem) as error:
            if isinstance(error, Problem) and error.kind != "not_found":
                if first is None or choice == words[-1]:
                    raise
                continue
            first = first or error
    assert first
    raise first


async def _command(context: CommandExecutionContext, command: str, words: list[str]) -> str:
    if not words and command in ("task", "schedule"):
        raise Refusal(usage(command))
    await daemon.need_bindings(context.chat_key)
    try:
        if command == "task":
            results = await _choose(context, words, SWITCH_TASK, "task_id")
        elif command == "schedule":
            results = await _choose(context, words, SWITCH_SCHEDULE, "schedule")
        else:
            on, maid = _switch_and_name(words)
            results = await _call(
                context, maid, SWITCH_SIT if command == "sit" else SWITCH_FOLLOW, {command: on}
            )
    except Problem as problem:
        if problem.data.get("reason") == "not_owner" and not _player(context):
            raise Refusal(f"{say('not_owner')}\n{say('unknown_speaker')}") from None
        raise
    by_outcome: dict[str, list[str]] = {}
    for result in results:
        by_outcome.setdefault(_outcome(command, result), []).append(plain(result.get("name", "")))
    text = "\n".join(
        say("named", joined(who), outcome) if any(who) else outcome for outcome, who in by_outcome.items()
    )
    if not any(each["code"] in (*ACTED, "UNKNOWN") for each in results):
        raise Refusal(text)
    if command == "task" and len(results) == 1 and (hindrance := await _hindrance(results[0])):
        return say("noted", text, hindrance)
    return text


def _switch_and_name(words: list[str]) -> tuple[bool, str]:
    for word, rest in ((words[:1], words[1:]), (words[-1:], words[:-1])):
        if (on := switch("".join(word))) is not None:
            return on, " ".join(rest)
    return True, " ".join(words)


def _outcome(command: str, result: Any) -> str:
    code = result["code"]
    if code not in ACTED:
        return (
            _invalid(result.get("problem", {}))
            if code == "INVALID"
            else say(code if code in WORDS else "UNKNOWN")
        )
    args = result["args"]
    if command == "task":
        done = say("on_task" if code == "NO_CHANGE" else "to_task", names.task(args["task_id"]))
    elif code == "NO_CHANGE":
        return say(code)
    elif command == "schedule":
        done = say("to_schedule", names.schedule(args["schedule"]))
    else:
        done = say(f"{command} {args[command]}")
    return done if code in ("OK", "NO_CHANGE") else say(code, done)


async def _hindrance(result: Any) -> str | None:
    """Why she will not start on her new task yet. The game says that only in English."""
    if result["code"] in ACTED and names.short_id(result["args"]["task_id"]) != "idle":
        with suppress(Problem):
            values = (await daemon.ask("GET", "maids", daemon.reference(result)))["values"]
            if values.get("activity", "").rpartition(":")[2] in ("idle", "rest"):
                return say("off_duty")
            if values.get("sitting") == "yes":
                return say("is_sitting")
    return None


@group.command(name="help", description="命令一览 / List the commands")
async def help_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return CmdCtl.success(say("help"))


@group.command(name="status", description="女仆的状态 / How this chat's maids are")
async def status_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await reply(_status(context, line.split()))


@group.command(name="tasks", description="有哪些工作 / List the tasks")
async def tasks_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await reply(_tasks(context.chat_key, line))


@group.command(name="bindings", description="本聊天的绑定 / This chat's bindings")
async def bindings_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await reply(_bindings(context.chat_key, line))


@group.command(name="task", description="切换工作 / Switch a maid's task")
async def task_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await reply(_command(context, "task", line.split()))


@group.command(name="sit", description="坐下或起来 / Have a maid sit down or get up")
async def sit_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await reply(_command(context, "sit", line.split()))


@group.command(name="follow", description="跟随或留下 / Have a maid follow or stay")
async def follow_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await reply(_command(context, "follow", line.split()))


@group.command(name="schedule", description="切换作息 / Set when a maid works")
async def schedule_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await reply(_command(context, "schedule", line.split()))
