"""Commands that connect an agent."""

import importlib.util

import click

from bridge.app.cli.output import socket_option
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
