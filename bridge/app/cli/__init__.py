"""The `maidlink` command. A subcommand's module is imported only when it is used."""

import importlib
import sys

import click

from bridge import __version__
from bridge.base.errors import MaidlinkError, first_leaf
from bridge.base.methods import METHODS
from bridge.base.system.terminal import set_up_streams
from bridge.base.text import escape_controls

# The commands that are written by hand, by their module. Every other method gets one from its declaration.
_MODULES = {
    "setup": ("setup", "start", "stop"),
    "daemon": ("run", "init", "config"),
    "backup": ("backup",),
    "agents": ("mcp",),
    "top": ("top",),
    "games": ("demo", "sim", "check"),
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}

_HEADINGS = {
    "Everyday commands": "setup start stop status check roster backup",
    "Reading the maids": "top maids maid context query history tail report watch",
    "Commanding them": "call call_many say orders cancel tools",
    "Chats and players": "bind unbind bindings chat_settings pair unpair pairings forget",
    "The daemon": "run init config reload resync plugins trace",
    "Trying it with no game": "demo sim",
}
_THE_REST = "For agents and bots"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*_MODULE_OF, *METHODS})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command: click.Command
        if (name := cmd_name.replace("-", "_")) in _MODULE_OF:
            command = getattr(importlib.import_module(f"bridge.app.cli.{_MODULE_OF[name]}"), name)
        elif name in METHODS:
            from bridge.app.cli.forms import FORMS, Form
            from bridge.app.cli.method_command import MethodCommand

            command = MethodCommand(FORMS.get(name) or Form(METHODS[name]))
        else:
            return None
        if ctx and ctx.resilient_parsing:  # The shell is asking for completions.
            from bridge.app.cli.completion import add_completions

            add_completions(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {heading: names.split() for heading, names in _HEADINGS.items()}
        placed = {name for names in sections.values() for name in names}
        sections[_THE_REST] = [name for name in self.list_commands(ctx) if name not in placed]
        for heading, names in sections.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(heading):
                formatter.write_dl([(name, each.get_short_help_str(100)) for name, each in commands.items()])


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="maidlink")
def cli() -> None:
    """Joins Minecraft's Touhou Little Maid mod to AI agents.

    \b
    Examples:
      maidlink setup   put our mod into a game, and start the daemon
      maidlink check   find out what is wrong
      maidlink demo    see it work, with no game
    """


def main() -> None:
    set_up_streams()
    try:
        # On Windows click would expand `~`, `?` and `[...]`, which are in maids' ids, lines and jars' names.
        cli(prog_name="maidlink", windows_expand_args=False)
    except (MaidlinkError, ExceptionGroup) as outer:
        if not isinstance(error := first_leaf(outer), MaidlinkError):
            raise
        print(f"maidlink: {escape_controls(str(error))}", file=sys.stderr)
        sys.exit(error.exit_status)
