"""Commands that connect an agent."""

import importlib.util
from importlib.resources import files
from pathlib import Path

import click

from bridge.cli.output import print_text, socket_option
from bridge.errors import Invalid, Unavailable


@click.command()
@socket_option
@click.option("--read-only", is_flag=True, help="Offer no tool that changes the game.")
def mcp(socket: str | None, read_only: bool) -> None:
    """Serve MCP on standard input and output. An MCP host starts this itself.

    \b
    Example, in the host's config:
      {"mcpServers": {"maidlink": {"command": "maidlink", "args": ["mcp"]}}}
    """
    import trio

    from bridge.api.mcp import HOW_TO_INSTALL

    if importlib.util.find_spec("mcp") is None:
        raise Unavailable(HOW_TO_INSTALL)
    from bridge.api.mcp.stdio import serve_stdio

    trio.run(serve_stdio, socket, read_only)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def nekro_plugin(folder: Path) -> None:
    """Write the Nekro Agent plugin. FOLDER is Nekro's data folder, or its plugins/workdir.

    Run it again after an upgrade. A file that differs is kept beside it, as maidlink.py.old.

    \b
    Example:  maidlink nekro-plugin ~/srv/nekro_agent
    """
    source = files("bridge.nekro").joinpath("maidlink.py").read_bytes()
    workdir = folder if folder.resolve().name == "workdir" else folder / "plugins" / "workdir"
    target = workdir / "maidlink.py"
    try:
        workdir.mkdir(parents=True, exist_ok=True)
        if target.exists() and target.read_bytes() != source:
            target.replace(target.with_suffix(".py.old"))
        target.write_bytes(source)
    except OSError as error:
        raise Invalid(f"cannot write {target}: {error.strerror}") from None
    print_text(f"Wrote {target}. Restart Nekro, then switch the plugin on in its web UI.")
