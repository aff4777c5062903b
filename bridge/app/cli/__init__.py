"""The `maidlink` command. A subcommand's module is imported only when it is used."""

import importlib
import sys

import click

from bridge import __version__
from bridge.base.errors import MaidlinkError, first_leaf
from bridge.base.system.terminal import set_up_streams
from bridge.base.text import escape_controls

_MODULES = {
    "reads": ("help", "maids", "roster", "maid", "context", "query", "tools"),
    "calls": (
        "call",
        "call_many",
        "model_tools",
        "model_call",
        "confirm",
        "orders",
        "cancel",
        "say",
        "decline",
        "turn",
        "resync",
        "reload",
    ),
    "streams": ("watch", "trace"),
    "journal": ("history", "tail", "forget"),
    "backup": ("backup",),
    "chats": ("bind", "unbind", "bindings", "pair", "unpair", "pairings", "chat_command", "plugins", "wake"),
    "setup": ("setup", "start", "stop"),
    "status": ("status",),
    "daemon": ("run", "init", "config"),
    "agents": ("mcp",),
    "top": ("top",),
    "games": ("demo", "sim", "check"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(name for names in _MODULES.values() for name in names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in _MODULES.items():
            if cmd_name in names or cmd_name.replace("-", "_") in names:
                found = importlib.import_module(f"bridge.app.cli.{module}")
                command: click.Command = getattr(found, cmd_name.replace("-", "_"))
                if ctx and ctx.resilient_parsing:  # The shell is asking for completions.
                    from bridge.app.cli.completion import add_completions

                    add_completions(command)
                return command
        return None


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
