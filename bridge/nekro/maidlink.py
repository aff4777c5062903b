"""Touhou Little Maid in Nekro Agent, through a maidlink daemon's HTTP API.

`maidlink nekro-plugin` writes this file into Nekro's plugin folder. It runs in Nekro's process, on
asyncio, with only what Nekro has. The daemon decides who may do what; this passes it the chat.
"""

import asyncio
import functools
import json
import re
from collections.abc import Awaitable
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import quote

import httpx
from nekro_agent.api.plugin import (
    Arg,
    CmdCtl,
    CommandExecutionContext,
    CommandPermission,
    ConfigBase,
    ExtraField,
    NekroPlugin,
    SandboxMethodType,
)
from nekro_agent.api.schemas import AgentCtx
from pydantic import Field

plugin = NekroPlugin(
    name="maidlink",
    module_name="maidlink",
    description="车万女仆：查看女仆的状态，切换她的工作 / Read and command Touhou Little Maid maids",
    version="0.1.0",
    author="maidlink",
    url="",
    allow_sleep=False,
)


# No constraints here: Nekro saves a value that breaks one, and the plugin then fails to load.
@plugin.mount_config()
class Settings(ConfigBase):
    URL: str = Field(default="http://host.docker.internal:8766", title="maidlink 地址 / URL")
    TOKEN: str = Field(
        default="", title="令牌 / Token", json_schema_extra=ExtraField(is_secret=True).model_dump()
    )
    LANGUAGE: str = Field(default="zh", title="回复语言 / Language of replies", description="zh, en")
    PLAYERS: dict[str, str] = Field(
        default={},
        title="账号对应的玩家 / Chat accounts to players",
        description="QQ 号 → 玩家名或 UUID / account (or adapter:account) → player's name or UUID",
    )
    INJECT_TIMEOUT: float = Field(default=1.5, title="读取状态的时限（秒） / Seconds to wait for the state")


READ_TIMEOUT = 5.0
CALL_TIMEOUT = 65.0  # The daemon answers within its own timeout, which is 60 s at most.
PAGE = 600  # Nekro cuts a result at about 700 characters.
MAX_INJECTED = 9000
MAX_LISTED = 30
ACTED = ("OK", "NO_CHANGE", "MISSING_REQUIRED_ITEM", "PARTIAL_OK")
UNAVAILABLE = (
    "The maids' state is unavailable right now (maidlink cannot be reached). Say so; do not guess it."
)

_WORDS = {
    "down": ("连不上 maidlink，请稍后再试。", "maidlink cannot be reached. Try again later."),
    "unauthorized": (
        "maidlink 拒绝了令牌，请检查插件配置。",
        "maidlink refused the token. Check the plugin's config.",
    ),
    "forbidden": ("没有权限：{}", "Not allowed: {}"),
    "not_found": ("没有找到：{}", "Not found: {}"),
    "ambiguous": ("有多位女仆符合，请写明名字或 ID：{}", "Several maids fit; give a name or an id: {}"),
    "unbound": ("本聊天还没有绑定女仆。", "This chat is not bound to any maid."),
    "not_owner": ("只有她的主人可以在这里下命令。", "Only her owner may command her here."),
    "error": ("出错了：{}", "That failed: {}"),
    "usage": ("用法：{}", "Usage: {}"),
    "no_maids": ("还没有见到任何女仆。", "No maids are known."),
    "more": ("……还有 {} 位", "… and {} more"),
    "away": ("不在线", "away"),
    "old": ("旧数据，{} 秒前", "old data, from {} s ago"),
    "state": ("{}：工作 {}，生命 {}", "{}: task {}, health {}"),
    "read": ("已绑定 {}（只读）。", "Bound to {} (read only)."),
    "control": ("已绑定 {}（可控制）。", "Bound to {} (control)."),
    "unbind": ("已解除绑定。", "Unbound."),
    "OK": ("已切换工作。（{}）", "{}"),
    "NO_CHANGE": ("她已经在做这项工作。（{}）", "{}"),
    "MISSING_REQUIRED_ITEM": ("已切换工作，但缺少必需的物品。（{}）", "{}"),
    "PARTIAL_OK": ("已切换工作，但部分条件不满足。（{}）", "{}"),
    "UNKNOWN": ("结果未知，命令可能已经执行，请用 /maid.status 确认。（{}）", "The outcome is unknown. {}"),
    "not_done": ("没有执行。（{}）", "Not done. {}"),
}


class Problem(Exception):
    """`kind` is a key of _WORDS, or one of the daemon's kinds."""

    def __init__(self, kind: str, message: str = "", *, maybe_sent: bool = False) -> None:
        super().__init__(message)
        self.kind, self.maybe_sent = kind, maybe_sent


def _settings() -> Any:
    return plugin.get_config(Settings)  # On each use: the web UI changes it in place.


def _say(word: str, *values: object) -> str:
    english = str(_settings().LANGUAGE).strip().lower().startswith("en")
    return _WORDS[word][english].format(*values)


def _plain(text: object, limit: int = 60) -> str:
    """A player's text as part of one line, with no colour codes, tags or chat markup."""
    line = " ".join(re.sub("§.?", "", str(text)).split())
    return "".join(filter(str.isprintable, line))[:limit].replace("<", "‹").replace("[CQ:", "[ CQ:")


# The daemon.


@functools.cache
def _tls() -> Any:
    return httpx.create_ssl_context()  # It takes a while, and would block Nekro on every request.


async def _ask(verb: str, *path: str, body: Any = None, wait: float = READ_TIMEOUT, **query: Any) -> Any:
    settings = _settings()
    base = str(settings.URL).strip().rstrip("/")
    # Dots too, or httpx would take a maid called ".." for a step up the path.
    parts = [quote(part, safe="").replace(".", "%2E") for part in path]
    try:
        # trust_env is off, or even 127.0.0.1 would go through $HTTP_PROXY.
        async with (
            asyncio.timeout(wait),
            httpx.AsyncClient(trust_env=False, timeout=wait, verify=_tls()) as client,
        ):
            response = await client.request(
                verb,
                "/".join([base if "://" in base else f"http://{base}", "v1", *parts]),
                json=body,
                params={name: value for name, value in query.items() if value is not None},
                headers={"Authorization": f"Bearer {str(settings.TOKEN).strip() or 'none'}"},
            )
        result = response.json()
        error = (
            None
            if response.status_code == 200
            else (result["error"]["data"]["kind"], result["error"]["message"])
        )
    except Exception as failure:  # Never logged: Nekro's tracebacks show variables, and so the token.
        unsent = (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL, httpx.UnsupportedProtocol)
        raise Problem("down", UNAVAILABLE, maybe_sent=not isinstance(failure, unsent)) from None
    if error:
        raise Problem(*error, maybe_sent=error[0] == "internal")
    return result


async def _bindings(chat: str) -> list[Any]:
    bindings: list[Any] = await _ask("GET", "chats", chat, "maids")
    await _remember(chat, bindings)
    return bindings


async def _remember(chat: str, bindings: list[Any]) -> None:
    """So that with the daemon down, only chats that were bound hear of it."""
    mark = "yes" if bindings else ""
    if (await plugin.store.get(chat_key=chat, store_key="bound") or "") != mark:
        await plugin.store.set(chat_key=chat, store_key="bound", value=mark)


async def _maids(chat: str) -> list[Any]:
    maids = {_ref(maid): maid for binding in await _bindings(chat) for maid in binding["maids"]}
    if not maids:
        raise Problem("unbound", "This chat is not bound to any maid.")
    return sorted(maids.values(), key=lambda maid: not maid["present"])


def _ref(maid: Any) -> str:
    return f"{maid['server']}/{maid['id']}"


async def _pick(chat: str, name: object) -> str:
    """Chosen among this chat's maids: the daemon's own errors would name other chats' too."""
    maids = await _maids(chat)
    fits = maids
    if name := _plain(name or "", 200).casefold():
        names = [(maid, _plain(maid["name"], 100).casefold()) for maid in maids]
        fits = [maid for maid, own in names if name in (own, f"{maid['server'].casefold()}/{own}")]
        fits = fits or [maid for maid in maids if maid["id"].startswith(name.rpartition("/")[2] or "/")]
    if len(present := [maid for maid in fits if maid["present"]]) == 1:
        fits = present
    if len(fits) == 1:
        return _ref(fits[0])
    choices = ", ".join(f"{_plain(maid['name'])} ({maid['id'][:8]})" for maid in (fits or maids)[:10])
    raise Problem("ambiguous" if fits else "not_found", f"this chat's maids: {choices}")


async def _call(chat: str, maid: str, tool: str, args: Any, player: str | None = None) -> Any:
    try:
        return await _ask(
            "POST", "maids", maid, "tools", tool, body=args, wait=CALL_TIMEOUT, chat=chat, player=player
        )
    except Problem as problem:
        if not problem.maybe_sent:
            raise
    return {
        "code": "UNKNOWN",
        "text": "maidlink's answer was lost. Check her state before you claim anything.",
    }


# What the model gets on every run.


@plugin.mount_prompt_inject_method(name="maidlink_state")
async def inject(_ctx: AgentCtx) -> str:
    """Never raises: in Nekro that would leave the chat with no reply."""
    chat = _ctx.from_chat_key or ""
    with suppress(Exception):
        async with asyncio.timeout(_inject_timeout()):
            return await _state(chat) if chat and await _bindings(chat) else ""
    with suppress(Exception):
        async with asyncio.timeout(1):
            return UNAVAILABLE if await plugin.store.get(chat_key=chat, store_key="bound") else ""
    return ""


def _inject_timeout() -> float:
    try:
        return max(0.2, min(10.0, float(_settings().INJECT_TIMEOUT)))
    except (TypeError, ValueError):
        return 1.5


async def _state(chat: str) -> str:
    turn = await _ask("POST", "chats", chat, "turn", body={"message": ""})
    # From the blocks, not the text: its plugin tags would close the one that Nekro puts around this.
    parts = [
        f"<context>\n{block['text']}\n</context>" if block["kind"] == "context" else block["text"]
        for block in turn["blocks"]
    ]
    while len(parts) > 1 and sum(map(len, parts)) > MAX_INJECTED:
        parts.pop()
    if not turn["maids"]:
        return "\n".join([*parts, "This chat is bound, but none of its maids has been seen yet."])
    for tool in await _ask("GET", "maids", _ref(turn["maids"][0]), "tools"):
        properties = tool["parameters"].get("properties") or {}
        if tool["name"] == "query_game_context":
            parts.append(
                "Categories for maid_query: " + _plain(", ".join(properties["category_id"]["enum"]), 600)
            )
        elif tool["name"] == "switch_work_task":
            tasks = ", ".join(id.removeprefix("touhou_little_maid:") for id in properties["task_id"]["enum"])
            parts.append("Tasks for maid_switch_task: " + _plain(tasks, 1000))
        else:
            parts.append(_plain(f"Tool for maid_use_tool: {tool['name']}({', '.join(properties)})", 120))
    return "\n".join(parts)


# What the model can call. Each returns text, also when it fails: an empty exception looks like success.


async def _for_model(work: Awaitable[str], page: object = 1) -> str:
    try:
        text = await work
    except Problem as problem:
        text = f"Not done ({problem.kind}): {problem}"
    except Exception as error:
        text = (
            f"The maidlink plugin failed ({type(error).__name__}). Check her state before you claim anything."
        )
    pages = [""]
    for line in text.splitlines():
        for start in range(0, len(line), PAGE):
            piece = line[start : start + PAGE]
            if pages[-1] and len(pages[-1]) + len(piece) >= PAGE:
                pages.append("")
            pages[-1] += ("\n" if pages[-1] else "") + piece
    number = min(max(int(str(page)), 1), len(pages)) if str(page).isdecimal() else 1
    more = f"; ask again with page={number + 1} for more" if number < len(pages) else ""
    return (pages[number - 1] or "(nothing)") + (
        f"\n[page {number} of {len(pages)}{more}]" if len(pages) > 1 else ""
    )


async def _change(chat: str, name: object, tool: str, args: Any) -> str:
    """Always one page, since asking for another would run the command again."""
    maid = await _pick(chat, name)
    result = await _call(chat, maid, tool, args)
    text = f"{result['code']}: {result['text']}"
    if len(text) >= PAGE:
        return text[: PAGE - 40] + "… (maid_help lists the choices)"
    with suppress(Problem):
        lines = (await _ask("GET", "maids", maid, "context"))["text"].splitlines()[1:-1]
        # The last lines matter most: her status, and whether it is live.
        while lines and len(text) + sum(len(line) + 1 for line in lines) >= PAGE - 20:
            lines.pop(0)
        text += "\n".join(["\nHer state now:", *lines]) if lines else ""
    return text


@plugin.mount_sandbox_method(SandboxMethodType.AGENT, name="查询女仆", description="Read a maid's state")
async def maid_query(_ctx: AgentCtx, category: str, maid: str = "", page: int = 1) -> str:
    """Read one category of a maid's state in Minecraft, such as her equipment or what is near her.

    Args:
        category (str): one of the listed categories
        maid (str): her name or id; leave it out if the chat has one maid
        page (int): which page of a long result, from 1
    """

    async def read() -> str:
        her = await _pick(_ctx.chat_key, maid)
        return str((await _ask("GET", "maids", her, "context", str(category) or "-"))["text"])

    return await _for_model(read(), page)


@plugin.mount_sandbox_method(SandboxMethodType.AGENT, name="切换女仆工作", description="Switch a maid's task")
async def maid_switch_task(_ctx: AgentCtx, task: str, maid: str = "", entity_id: int | None = None) -> str:
    """Change a maid's work task. Returns what really happened, and her new state: report that.

    Args:
        task (str): one of the listed tasks
        maid (str): her name or id; leave it out if the chat has one maid
        entity_id (int): for an attack task only, the target's id from the nearby entities
    """
    return await _for_model(
        _change(_ctx.chat_key, maid, "switch_work_task", {"task_id": task, "entity_id": entity_id})
    )


@plugin.mount_sandbox_method(
    SandboxMethodType.AGENT, name="使用女仆工具", description="Use another of her tools"
)
async def maid_use_tool(_ctx: AgentCtx, tool: str, arguments: Any = None, maid: str = "") -> str:
    """Have a maid sit, follow, change her schedule, or use an add-on's tool. Returns her new state.

    Args:
        tool (str): one of the listed tools, such as "switch_sit"
        arguments (dict): that tool's arguments, such as {"sit": True}
        maid (str): her name or id; leave it out if the chat has one maid
    """
    try:
        arguments = json.loads(arguments if isinstance(arguments, str) else json.dumps(arguments))
    except (TypeError, ValueError):
        return "Not done (invalid): arguments must be a dict of plain values"
    return await _for_model(_change(_ctx.chat_key, maid, str(tool) or "-", arguments or {}))


@plugin.mount_sandbox_method(SandboxMethodType.AGENT, name="女仆帮助", description="Explain tasks and tools")
async def maid_help(_ctx: AgentCtx, page: int = 1) -> str:
    """Explain what each maid category, task and tool is for, and what it needs.

    Args:
        page (int): which page, from 1
    """

    async def explain() -> str:
        lines = []
        for tool in await _ask("GET", "maids", _ref((await _maids(_ctx.chat_key))[0]), "tools"):
            lines.append(f"{tool['name']}: {tool['description']}".replace("- touhou_little_maid:", "- "))
            if tool["name"] not in ("query_game_context", "switch_work_task"):
                lines.append(
                    _plain(json.dumps(tool["parameters"].get("properties"), ensure_ascii=False), 400)
                )
        return "\n".join(lines)

    return await _for_model(explain(), page)


# What people can type.

commands = plugin.mount_command_group(name="maid", description="车万女仆 / Touhou Little Maid")
Line = Annotated[str, Arg("参数 / arguments", positional=True, greedy=True)]


async def _for_people(work: Awaitable[str]) -> Any:
    try:
        return CmdCtl.success(await work)
    except Problem as problem:
        return CmdCtl.failed(_say(problem.kind if problem.kind in _WORDS else "error", _plain(problem, 600)))


def _subject(words: list[str]) -> dict[str, str]:
    if words[0].lower() in ("owner", "主人") and len(words) > 1:
        return {"owner": " ".join(words[1:])}
    return {"maid": " ".join(words)}


def _shortened(lines: list[str], total: int) -> str:
    return "\n".join(lines + [_say("more", total - len(lines))] * (total > len(lines)))


async def _list() -> str:
    maids = sorted(await _ask("GET", "maids"), key=lambda maid: not maid["present"])
    lines = []
    for maid in maids[:MAX_LISTED]:
        owner, away = (
            _plain(maid["owner_name"] or maid["owner"]),
            f" [{_say('away')}]" * (not maid["present"]),
        )
        lines.append(f"{maid['id'][:8]} {_plain(maid['name'])} ({maid['server']}, {owner}){away}")
    return _shortened(lines, len(maids)) or _say("no_maids")


async def _bind(chat: str, words: list[str]) -> str:
    accesses = {"control": "control", "控制": "control", "read": "read", "只读": "read"}
    access = accesses[words.pop().lower()] if len(words) > 1 and words[-1].lower() in accesses else "read"
    if not words:
        raise Problem("usage", "/maid.bind MAID [control] | /maid.bind owner PLAYER [control]")
    subject = _subject(words)
    await _remember(chat, await _ask("PUT", "chats", chat, "maids", body=subject | {"access": access}))
    return _say(access, _plain(subject.get("maid") or subject["owner"]))


async def _unbind(chat: str, words: list[str]) -> str:
    if not (bindings := await _bindings(chat)):
        raise Problem("unbound")
    every: list[Any] = [
        {key: each[key] for key in ("maid", "server", "owner") if key in each} for each in bindings
    ]
    for subject in [_subject(words)] if words else every:
        await _remember(chat, await _ask("DELETE", "chats", chat, "maids", **subject))
    return _say("unbind")


async def _status(chat: str, name: str) -> str:
    refs = [await _pick(chat, name)] if name else [_ref(maid) for maid in await _maids(chat)]
    lines = []
    for ref in refs[:10]:
        maid = await _ask("GET", "maids", ref)
        task, health = (_plain(maid["values"].get(key, "?")) for key in ("work_task", "healthy"))
        notes = [_say("away")] * (not maid["present"]) + [_say("old", round(maid["age"]))] * (
            not maid["fresh"]
        )
        lines.append(
            _say("state", _plain(maid["name"]), task.split(":")[-1], health)
            + "".join(f" [{n}]" for n in notes)
        )
    return _shortened(lines, len(refs))


async def _task(context: CommandExecutionContext, words: list[str]) -> str:
    if not words:
        raise Problem("usage", "/maid.task TASK [MAID]")
    players = {
        str(account).strip(): str(player).strip() for account, player in dict(_settings().PLAYERS).items()
    }
    player = players.get(f"{context.adapter_key}:{context.user_id}") or players.get(context.user_id) or None
    maid = await _pick(context.chat_key, " ".join(words[1:]))
    try:
        result = await _call(context.chat_key, maid, "switch_work_task", {"task_id": words[0]}, player)
    except Problem as problem:
        if problem.kind == "forbidden" and "owner" in str(problem):
            raise Problem("not_owner") from None
        raise
    code = result["code"]
    return _say(code if code in (*ACTED, "UNKNOWN") else "not_done", _plain(result["text"], 1000))


@commands.command(
    name="list", description="列出女仆 / List the maids", permission=CommandPermission.SUPER_USER
)
async def list_command(context: CommandExecutionContext) -> Any:
    return await _for_people(_list())


@commands.command(
    name="bind", description="绑定女仆 / Bind this chat", permission=CommandPermission.SUPER_USER
)
async def bind_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await _for_people(_bind(context.chat_key, line.split()))


@commands.command(
    name="unbind", description="解除绑定 / Unbind this chat", permission=CommandPermission.SUPER_USER
)
async def unbind_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await _for_people(_unbind(context.chat_key, line.split()))


@commands.command(name="status", description="女仆的状态 / How this chat's maids are")
async def status_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await _for_people(_status(context.chat_key, line.strip()))


@commands.command(name="task", description="切换工作 / Switch a maid's task")
async def task_command(context: CommandExecutionContext, line: Line = "") -> Any:
    return await _for_people(_task(context, line.split()))
