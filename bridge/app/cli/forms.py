"""What a method's subcommand has beyond the declaration: its examples, its words, and its table.

A method needs no row here. Its required params are then its words, and its result's `text` is printed.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import click

from bridge.app.cli import status, tables
from bridge.base import methods
from bridge.base.methods.declare import Method, Stream
from protocol.codes import ACCEPTED

R = TypeVar("R")

_HAS_FAILED: dict[object, Callable[[Any], bool]] = {
    methods.CallResult: lambda result: result["code"] not in ACCEPTED,
    methods.CallManyResult: lambda many: _any_failed(many["results"]),
    methods.Confirmed: lambda many: _any_failed(many["results"]),
    methods.ModelAnswer: lambda answer: answer["failed"],
    methods.ChatReply: lambda reply: reply["failed"],
}


class Form(Generic[R]):
    """`usage` names the params that may be given as plain words. `examples` follow the command's name."""

    def __init__(
        self,
        method: type[Method[R]] | type[Stream[R]],
        *examples: str,
        usage: str | None = None,
        notes: str = "",
        render: Callable[[R], str] | None = None,
        warning: Callable[[Any], str | None] = lambda request: None,
        defaults: Mapping[str, str] = {},
        own_options: Sequence[click.Option] = (),
    ) -> None:
        self.method, self._examples, self._usage, self._notes = method, examples, usage, notes
        self.render, self.warning = render or self._render_plainly, warning
        self.defaults, self.own_options = defaults, own_options
        self.has_failed = _HAS_FAILED.get(method.result_type(), lambda result: False)

    @property
    def usage(self) -> str:
        required = (name.upper() for name, param in self.method.params().items() if param.required)
        return " ".join(required) if self._usage is None else self._usage

    @property
    def places(self) -> list[str]:
        return re.findall(r"\w+", self.usage.lower())

    @property
    def help(self) -> str:
        parts = [f"{self.method.about()}.", self._notes]
        if issubclass(self.method, Stream):
            parts.append("It prints until Ctrl-C.")
        if self._examples:
            lines = (f"  maidlink {self.method.name} {example}" for example in self._examples)
            parts.append("\n".join(["\b", "Examples:", *lines]))
        return "\n\n".join(filter(None, parts))

    def _render_plainly(self, result: Any) -> str:
        if (declared := self.method.result_type()) is methods.CallResult:
            return f"{result['code']}: {result['text']}"
        if "text" in getattr(declared, "__required_keys__", ()):
            return str(result["text"])
        return json.dumps(result, ensure_ascii=False, indent=2)


def _any_failed(outcomes: list[methods.CallResult]) -> bool:
    """No outcomes at all means that the daemon's answer was lost."""
    return not outcomes or any(each["code"] not in ACCEPTED for each in outcomes)


def _unknown_kinds(request: methods.Tail) -> str | None:
    from bridge.journal.kinds import note_on_unknown

    return note_on_unknown(request.kinds or ())


_ARGS = "ARGS are NAME=VALUE pairs, or a JSON object."
_ROWS: list[Form[Any]] = [
    Form(methods.Help, "", render=tables.declared_methods),
    Form(methods.Status, "", render=status.render),
    Form(methods.Maids, "--owner Steve", render=tables.maids),
    Form(methods.Roster, "--owner Steve"),
    Form(methods.OneMaid, "survival/琪露诺", render=tables.maid),
    Form(methods.Context, "博丽灵梦"),
    Form(methods.Query, "博丽灵梦 equipment"),
    Form(methods.Tools, "博丽灵梦 --json", usage="[MAID]", render=tables.tools),
    Form(
        methods.Call,
        "灵梦 switch_work_task task_id=种地",
        """switch_sit '{"sit": true}' --player Alex""",
        usage="[MAID] TOOL [ARGS]...",
        notes=f"{_ARGS} The exit status is 0 only if the game acted, or an order was stored.",
    ),
    Form(
        methods.CallMany,
        "switch_work_task task_id=farm --owner Steve",
        usage="TOOL [ARGS]...",
        notes=f"{_ARGS} The exit status is 0 only if that of call would be for each maid.",
    ),
    Form(methods.Orders, "--owner Steve"),
    Form(methods.Cancel, "3"),
    Form(methods.ModelTools, "--json", render=tables.offered_tools),
    Form(methods.ModelCall, "get_history maid=灵梦 within=8h", usage="TOOL [ARGS]...", notes=_ARGS),
    Form(methods.Confirm, "my-chat --player Steve", usage="CHAT [NUMBER]"),
    Form(
        methods.Say,
        '--maid 灵梦 "回家吃饭了"',
        notes="The exit status is 0 only if she is known to have spoken, or an order was stored.",
    ),
    Form(methods.Decline, "--reply-to 42 --reason busy", usage=""),
    Form(methods.History, "--within 8h", "--maid 灵梦 --kinds died,hurt --json"),
    Form(methods.Report, "--owner Steve --within 7d"),
    Form(methods.Tail, "--owner Steve --after 1200", render=tables.entry, warning=_unknown_kinds),
    Form(methods.Forget, "--talk Steve", usage="[PLAYER]", render=tables.forgotten),
    Form(
        methods.Turn,
        'my-chat "What are you doing?" --maid 博丽灵梦',
        "my-chat 你好 --cost",
        render=tables.turn,
        own_options=[click.Option(["--cost"], is_flag=True, help="Show what each block costs, below it.")],
    ),
    Form(
        methods.Bind,
        "my-chat --maid 博丽灵梦 --access control",
        "bot/my-chat --owner Steve --voice",
        notes="A bot's chats are its own. To bind one, put its HTTP client's name in front: CLIENT/CHAT.",
        render=tables.bindings,
    ),
    Form(methods.Unbind, "my-chat --owner Steve", render=tables.bindings),
    Form(methods.Bindings, "my-chat", usage="[CHAT]", render=tables.bindings),
    Form(methods.ChatSettings, "bot/my-chat --alerts text --kinds died,hurt"),
    Form(methods.Pair, "my-chat qq:10001 Steve", usage="CHAT ACCOUNT PLAYER", render=tables.pairing_steps),
    Form(methods.Unpair, "--player Steve", render=tables.unpaired),
    Form(methods.Pairings, "", usage="[CHAT]", render=tables.pairings),
    Form(
        methods.ChatCommand,
        "my-chat --admin bind owner Steve",
        usage="CHAT [LINE]...",
        defaults={"account": "cli:admin"},
    ),
    Form(methods.Plugins, "my-chat", usage="[CHAT]", render=tables.plugins),
    Form(methods.Wake, "my-chat recipes 5", render="{0[plugin]} is awake for {0[turns]} turns.".format),
    Form(methods.Watch, "博丽灵梦 --keys work_task,healthy", usage="[MAID]", render=tables.event),
    Form(methods.Trace, "survival --json", render=tables.event),
    Form(methods.Resync, "survival", render="Asked {0[server]} for a snapshot.".format),
    Form(methods.Reload, "", render=tables.reloaded),
]
FORMS = {form.method.name: form for form in _ROWS}
