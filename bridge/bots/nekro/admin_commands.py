"""What Nekro's super users can type."""

from typing import Any

from nekro_agent.api.plugin import CommandExecutionContext, CommandPermission

from . import alerts, daemon, names
from .commands import binding_label
from .journal import follower
from .replies import Line, Refusal, group, page_number, paged, reply, switch
from .text import keyword, plain
from .words import WORDS, joined, owner_label, say, usage

SUPER_USER = CommandPermission.SUPER_USER
_ACCESSES = {"control": "control", "控制": "control", "可控制": "control", "read": "read", "只读": "read"}
_MODES = {"text": "text", "文字": "text", "agent": "agent", "模型": "agent"}
_KINDS = {word: kind for kind in alerts.KINDS for word in (kind, *WORDS[f"kind {kind}"])}


async def _list(page: str) -> str:
    servers = (await daemon.ask("GET", "status"))["servers"]
    troubles = [
        say("game_down" if server["state"] == "connecting" else "game_silent", plain(name))
        for name, server in servers.items()
        if server["state"] != "live"
    ]
    lines = []
    for her in sorted((await daemon.ask("GET", "roster"))["maids"], key=lambda her: not her["present"]):
        notes = [owner_label(her["owner_name"], her["owner"])]
        if len(servers) > 1:
            notes.append(plain(her["server"]))
        if not her["present"]:
            notes.append(names.absence(her["left_reason"], her["left_seen"]))
        name = plain(her.get("handle") or f"{plain(her['name'])}~{her['id'][:8]}", 160)
        lines.append(say("noted", name, joined(notes)))
    return "\n".join([*troubles, paged(lines, page_number(page), "/maid.list") or say("no_maids")])


def _subject(words: list[str]) -> dict[str, Any]:
    if keyword(words[0]) in ("owner", "主人") and len(words) > 1:
        return {"owner": " ".join(words[1:])}
    return {"maid": " ".join(words)}


def _subject_of(row: Any) -> dict[str, Any]:
    return {key: row[key] for key in ("maid", "server", "owner") if key in row}


async def _bind(chat: str, words: list[str]) -> str:
    access = _ACCESSES[keyword(words.pop())] if len(words) > 1 and keyword(words[-1]) in _ACCESSES else "read"
    if not words:
        raise Refusal(usage("bind"))
    subject, before = _subject(words), await daemon.bindings(chat)
    rows = await daemon.remember(
        chat, await daemon.ask("PUT", "chats", chat, "maids", body=subject | {"access": access})
    )
    # The row that changed has the whole name, where only a part or a UUID may have been typed.
    known = [(_subject_of(row), row["access"]) for row in before]
    changed = [row for row in rows if (_subject_of(row), row["access"]) not in known]
    if not changed:
        return say("bound", plain(subject.get("maid") or subject["owner"]), say(access))
    text = say("bound", binding_label(changed[0]), say(access))
    lacks_voice = any(row["voice"] for row in rows) and not changed[0]["voice"]
    return f"{text}\n{say('voice_again')}" if lacks_voice else text


async def _unbind(chat: str, words: list[str]) -> str:
    rows = await daemon.need_bindings(chat)
    for query in [_subject(words)] if words else list(map(_subject_of, rows)):
        if not rows:  # Two bindings to one maid, from before and after a revival, go together.
            break
        rows = await daemon.remember(chat, await daemon.ask("DELETE", "chats", chat, "maids", **query))
    if not rows:
        await follower().subscribe(chat, "off", [])
    return say("unbind")


async def _alerts(chat: str, words: list[str]) -> str:
    await follower().load()
    if words:
        on = switch(words[0])
        mode = _MODES.get(keyword(words[0])) if on is None else "text" if on else "off"
        kinds = [_KINDS.get(keyword(word), "") for word in words[1:]]
        if mode is None or not all(kinds):
            choices = joined(say(f"kind {kind}") for kind in alerts.KINDS)
            raise Refusal(f"{usage('alerts')}\n{say('alert_kinds', choices)}")
        if mode != "off":
            await daemon.need_bindings(chat)
        await follower().subscribe(chat, mode, list(dict.fromkeys(kinds or alerts.DEFAULT_KINDS)))
    if not (subscription := follower().subscriptions.get(chat)):
        return say("alerts off")
    return say(f"alerts {subscription.mode}", joined(say(f"kind {kind}") for kind in subscription.kinds))


async def _voice(chat: str, word: str) -> str:
    if (on := switch(word)) is None and word:
        raise Refusal(usage("voice"))
    rows = await daemon.need_bindings(chat)
    if on is not None:
        await follower().start_from_now()
        # A binding to a maid who has expired can no longer be named, and has nobody to speak for.
        for row in [row for row in rows if "owner" in row or row["maids"]]:
            subject = (
                {"owner": row["owner"]} if "owner" in row else {"maid": daemon.reference(row["maids"][0])}
            )
            rows = await daemon.ask("PUT", "chats", chat, "maids", body=subject | {"voice": on})
    has_voice = any(row["voice"] and ("owner" in row or row["maids"]) for row in rows)
    return say("voice on" if has_voice else "voice off")


@group.command(name="list", description="列出女仆 / List the maids", permission=SUPER_USER)
async def list_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await reply(_list(line))


@group.command(name="bind", description="绑定女仆 / Bind this chat", permission=SUPER_USER)
async def bind_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await reply(_bind(context.chat_key, line.split()))


@group.command(name="unbind", description="解除绑定 / Unbind this chat", permission=SUPER_USER)
async def unbind_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await reply(_unbind(context.chat_key, line.split()))


@group.command(
    name="alerts", description="出事时提醒 / Be told when something happens", permission=SUPER_USER
)
async def alerts_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await reply(_alerts(context.chat_key, line.split()))


@group.command(
    name="voice", description="游戏内对话 / Talk with the maids in the game", permission=SUPER_USER
)
async def voice_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await reply(_voice(context.chat_key, line.strip()))
