"""Shell completion from a running daemon. It is imported only when the shell asks.

Players choose their maids' names, and bash puts a completion on the command line unquoted. So only words
that mean nothing to a shell are offered.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import click
from click.shell_completion import CompletionItem

from bridge.app.cli.method_command import MethodCommand
from bridge.base import methods
from bridge.base.client import Client
from bridge.base.errors import MaidlinkError
from bridge.base.methods import ToolSchema
from bridge.journal import kinds

PATIENCE = 1.0
_PLAIN = re.compile(r"\w[\w.,:/@~=+·・-]*")

# From the daemon, the command line so far, and the word being typed.
Source = Callable[[Client, click.Context, str], Iterable[str]]


def add_completions(command: click.Command) -> None:
    """Params of the same name mean the same in every command that talks to the daemon."""
    if any(param.name == "socket" for param in command.params):
        for param in command.params:
            if source := _SOURCES.get(param.name or ""):
                param.shell_complete = partial(_from_daemon, source)  # type: ignore[method-assign]
            elif param.name == "kinds":
                param.shell_complete = _kinds  # type: ignore[method-assign]


def _from_daemon(source: Source, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
    try:
        with Client(ctx.params.get("socket"), PATIENCE) as client:
            return _fitting(source(client, ctx, incomplete), incomplete)
    except MaidlinkError:
        return []


def _fitting(words: Iterable[str], incomplete: str) -> list[CompletionItem]:
    start = incomplete.casefold()
    fitting = {word for word in words if word.casefold().startswith(start) and _PLAIN.fullmatch(word)}
    return [CompletionItem(word) for word in sorted(fitting)]


def _kinds(ctx: click.Context, incomplete: str) -> list[CompletionItem]:
    before, comma, _ = incomplete.rpartition(",")
    return _fitting(
        (before + comma + kind for kind in kinds.ours() if kind not in before.split(",")), incomplete
    )


def _maids(client: Client, ctx: click.Context, incomplete: str) -> Iterator[str]:
    for maid in client.perform(methods.Roster())["maids"]:
        name = "".join(maid.get("handle", maid["name"]).split())  # She is found whatever the spacing.
        yield name if _PLAIN.fullmatch(name) else maid["id"]


def _players(client: Client, ctx: click.Context, incomplete: str) -> Iterator[str]:
    return (maid["owner_name"] or maid["owner"] or "" for maid in client.perform(methods.Maids()))


def _chats(client: Client, ctx: click.Context, incomplete: str) -> Iterator[str]:
    return (binding["chat"] for binding in client.perform(methods.Bindings()))


def _servers(client: Client, ctx: click.Context, incomplete: str) -> Iterable[str]:
    return client.perform(methods.Status())["servers"]


def _sleepers(client: Client, ctx: click.Context, incomplete: str) -> Iterator[str]:
    return (each["module_name"] or "" for each in client.perform(methods.Plugins()) if each["allow_sleep"])


def _tools_by_name(client: Client) -> dict[str, ToolSchema]:
    return {tool["name"]: tool for tool in client.perform(methods.Tools(portable=True))}


def _tools(client: Client, ctx: click.Context, incomplete: str) -> Iterable[str]:
    return _tools_by_name(client)


def _categories(client: Client, ctx: click.Context, incomplete: str) -> list[str]:
    return _values(_tools_by_name(client).get("query_game_context"), "category_id")


def _words(client: Client, ctx: click.Context, incomplete: str) -> Iterable[str]:
    """A plain word is completed as the param that it will stand for."""
    assert isinstance(ctx.command, MethodCommand)
    words, places = list(ctx.params.get("words") or ()), ctx.command.free_places(ctx)
    if "args" not in places:
        source = _SOURCES.get(places[len(words)]) if len(words) < len(places) else None
        return source(client, ctx, incomplete) if source else []
    tools = _tools_by_name(client)
    if "tool" not in places:
        words.insert(0, ctx.params["tool"])
    if "maid" in places and not words:
        maids = list(_maids(client, ctx, incomplete))
        return [*maids, *tools] if incomplete or not maids else maids
    if "maid" in places and words[0] not in tools:
        words = words[1:]
    return _arguments(tools.get(words[0]), words[1:], incomplete) if words else tools


def _arguments(tool: ToolSchema | None, given: Sequence[str], incomplete: str) -> list[str]:
    names = tool["parameters"]["properties"] if tool else {}
    # bash makes three words of NAME=VALUE, and replaces only the last.
    before = given[:-1] if given and given[-1] == "=" else given
    if before and before[-1] in names and before[-2:-1] != ("=",):
        return _values(tool, before[-1])
    used = {word.partition("=")[0] for word in given}
    return [f"{name}={value}" for name in names if name not in used for value in _values(tool, name) or [""]]


def _values(tool: ToolSchema | None, name: str) -> list[str]:
    schema = tool["parameters"]["properties"].get(name, {}) if tool else {}
    if schema.get("type") == "boolean":
        return ["true", "false"]
    ids: list[str] = schema.get("enum", [])
    if name != "task_id":
        return ids
    paths = [id.split(":", 1)[-1] for id in ids]  # They suffice, unless two mods share one.
    return [path if paths.count(path) == 1 else id for id, path in zip(ids, paths, strict=True)]


_SOURCES: dict[str, Source] = {
    "maid": _maids,
    "maids": _maids,
    "owner": _players,
    "player": _players,
    "chat": _chats,
    "server": _servers,
    "plugin": _sleepers,
    "tool": _tools,
    "category": _categories,
    "words": _words,
}
