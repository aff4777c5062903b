"""Results, as people read them."""

import json
import time
from collections.abc import Iterator

import click

from bridge.app.cli.output import age, table, whereabouts
from bridge.base import methods
from bridge.base.text import listed, one_line


def declared_methods(declared: list[methods.MethodInfo]) -> str:
    rows = (
        (
            each["method"],
            " ".join([*each["required"], *(f"{name}?" for name in each["optional"])]),
            each["about"],
        )
        for each in declared
    )
    return table(["METHOD", "PARAMS", ""], rows)


def maids(maids: list[methods.MaidRow]) -> str:
    rows = (
        (each["id"][:8], each["name"], each["server"], _owner(each), whereabouts(each), age(each["age"]))
        for each in maids
    )
    header = ["ID", "NAME", "SERVER", "OWNER", "STATE", "AGE"]
    return table(header, rows) if maids else "No maids are known."


def _owner(maid: methods.MaidRow) -> str | None:
    return maid["owner_name"] or maid["owner"]


def maid(maid: methods.MaidRow) -> str:
    head = one_line(f"{maid['name']} ({maid['server']}/{maid['id']}), owner {_owner(maid) or 'none'}")
    state = "live" if maid["fresh"] else f"NOT LIVE: {maid['why']}"
    values = table(["KEY", "VALUE"], maid["values"].items())
    return f"{head}\n{state}; {age(maid['age'])} old\n\n{values}"


def tools(tools: list[methods.ToolSchema]) -> str:
    blocks = []
    for tool in tools:
        properties = tool["parameters"].get("properties")
        names = ", ".join(properties if isinstance(properties, dict) else ())
        head = one_line(f"{tool['name']}({names})")
        blocks.append("\n    ".join([head, *tool["description"].splitlines()]))
    return "\n".join(blocks)


def offered_tools(tools: list[methods.OfferedTool]) -> str:
    rows = ((tool["name"], " ".join(tool["parameters"].get("properties", ()))) for tool in tools)
    return table(["TOOL", "ARGUMENTS"], rows)


def turn(result: methods.TurnResult) -> str:
    params = click.get_current_context().params
    if not params["cost"]:
        return result["text"]
    parts: list[tuple[str, str, str]] = [
        (block["kind"], block["name"], block["text"]) for block in result["blocks"]
    ]
    parts += [("message", "", params["message"]), ("total", "with tags", result["text"])]
    rows = ((kind, name, len(text), _tokens(text)) for kind, name, text in parts)
    return f"{result['text']}\n\n" + table(["KIND", "NAME", "CHARACTERS", "TOKENS (ESTIMATE)"], rows)


def _tokens(text: str) -> int:
    """A rule of thumb: four ASCII characters, or one other character, to a token."""
    plain = sum(char.isascii() for char in text)
    return (plain + 3) // 4 + len(text) - plain


def entry(entry: methods.Entry) -> str:
    when = time.strftime("%m-%d %H:%M:%S", time.localtime(entry["time"]))
    return f"{when} #{entry['id']} {entry['text']}"


def forgotten(result: methods.ForgetResult) -> str:
    return result["text"] + ("" if result["done"] else f"\nAdd: --confirm {result['confirm']}")


def bindings(bindings: list[methods.BindingRow]) -> str:
    rows = (
        (
            each["chat"],
            "maid" if "maid" in each else "owner",
            _subject(each),
            each["access"],
            _voice(each),
            "yes" if each["share"] else "no",
            len(each["maids"]),
        )
        for each in bindings
    )
    if not bindings:
        return "No bindings."
    notes = (one_line(f"{each['chat']}: {note}") for each in bindings for note in _notes(each))
    return "\n".join([table(["CHAT", "KIND", "NAME", "ACCESS", "VOICE", "PLACES", "MAIDS"], rows), *notes])


def _subject(binding: methods.BindingRow) -> str:
    return binding["name"] or binding.get("maid") or binding["owner"]


def _voice(binding: methods.BindingRow) -> str:
    if not binding["voice"]:
        return "no"
    if not binding["voice_in_effect"]:
        return "lost"
    return "partly" if "voice_lost_to" in binding else "yes"


def _notes(binding: methods.BindingRow) -> Iterator[str]:
    subject = _subject(binding) + ("" if "maid" in binding else "'s maids")
    if binding.get("lapsed"):
        yield f"{subject} got another owner, so its control and voice have lapsed; bind again to renew them"
    if taken := binding.get("voice_taken_from"):
        yield f"it has taken the voice of {subject} from {listed(filter(None, taken))}"
    if holders := binding.get("voice_lost_to"):
        some = "some of " if binding["voice_in_effect"] else ""
        yield f"the voice of {some}{subject} is with {listed(filter(None, holders))}"
    elif _voice(binding) == "lost":
        yield f"its client has no control over {subject}, so it cannot have the voice"


def pairing_steps(result: methods.PairResult) -> str:
    steps = "Within 5 minutes, {player_name} must type /maidlink pair {code} and then /maidlink confirm."
    return steps.format(**result)


def pairings(pairings: list[methods.PairingRow]) -> str:
    rows = (
        (
            each["client"] or "-",
            each["account"],
            each["nickname"],
            each["player_name"],
            each["world"] or "all",
        )
        for each in pairings
    )
    return table(["CLIENT", "ACCOUNT", "NICKNAME", "PLAYER", "WORLD"], rows) if pairings else "No pairings."


def unpaired(result: methods.UnpairResult) -> str:
    lines = ["Unpaired:", pairings(result["unpaired"])]
    if result["still_bound"]:
        lines.append(f"Other bindings keep his maids visible in: {listed(result['still_bound'])}")
    return "\n".join([*lines, "A bot's setting players still lists him."] if result["listed"] else lines)


def plugins(plugins: list[methods.PluginInfo]) -> str:
    rows = (
        (
            each["module_name"] or each["source"],
            _state(each),
            each["calls"],
            each["failures"],
            f"{each['seconds'] * 1000:.1f} ms",
        )
        for each in plugins
    )
    errors = [one_line(f"{p['module_name'] or p['source']}: {p['error']}") for p in plugins if p["error"]]
    return "\n".join([table(["PLUGIN", "STATE", "CALLS", "FAILURES", "TIME"], rows), *errors])


def _state(plugin: methods.PluginInfo) -> str:
    if not plugin["loaded"]:
        return "failed"
    if plugin["turns_left"] is None:
        return "sleeps" if plugin["allow_sleep"] else "on"
    return f"awake for {plugin['turns_left']}" if plugin["turns_left"] else "asleep"


def event(event: methods.WatchEvent | methods.TraceEvent) -> str:
    if event["type"] == "missed":
        text = f"missed up to {event['data']['count']} events, because this reader was too slow"
    elif event["type"] == "frame":
        arrow = "<-" if event["data"]["direction"] == "in" else "->"
        text = f"{arrow} {json.dumps(event['data']['frame'], ensure_ascii=False)}"
    else:
        subject = "/".join(filter(None, [event["server"], str(event.get("maid", ""))[:8]]))
        text = f"{subject} {event['type']} {json.dumps(event['data'], ensure_ascii=False)}"
    return f"{time.strftime('%H:%M:%S')} {one_line(text)}"


def reloaded(result: methods.ReloadResult) -> str:
    waiting = [f"{key} has changed, but that needs a restart." for key in result["needs_restart"]]
    return "\n".join([f"Reloaded {result['file']}.", *result["warnings"], *waiting])
