"""Commands that connect an agent."""

import importlib.util
from pathlib import Path

import click

from bridge.app.cli.output import print_text, socket_option
from bridge.base.errors import Unavailable


@click.command()
@socket_option
@click.option("--read-only", is_flag=True, help="Offer no tool that changes the game.")
@click.option(
    "--player", help="Ask as this player, in private: with his talk, and only his maids to command."
)
def mcp(socket: str | None, read_only: bool, player: str | None) -> None:
    """Serve MCP on standard input and output. An MCP host starts this itself.

    \b
    Example, in the host's config:
      {"mcpServers": {"maidlink": {"command": "maidlink", "args": ["mcp"]}}}
    """
    import trio

    from bridge.doors.mcp import HOW_TO_INSTALL

    if importlib.util.find_spec("mcp") is None:
        raise Unavailable(HOW_TO_INSTALL)
    from bridge.doors.mcp.stdio import serve_stdio

    trio.run(serve_stdio, socket, read_only, player)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def nekro_plugin(folder: Path) -> None:
    """Write the Nekro Agent plugin. FOLDER is Nekro's data folder, or its plugins/workdir.

    Run it again after an upgrade. A file that differs is kept, with .old added to its name. The plugin's
    settings and what it has stored in Nekro stay as they are.

    \b
    Example:  maidlink nekro-plugin ~/srv/nekro_agent
    """
    from bridge.app.cli.nekro import install_plugin

    print_text(f"Wrote {install_plugin(folder)}. Restart Nekro, then switch the plugin on in its web UI.")
