"""Commands that read from a running daemon."""

from typing import Any

import click

from bridge.app.cli import filters
from bridge.app.cli.output import age, daemon_command, show, split_commas, table, whereabouts
from bridge.base import methods
from bridge.base.methods import results
from bridge.base.text import one_line


@daemon_command
def help(socket: str | None, as_json: bool) -> None:
    """List the debug socket's methods.

    \b
    Example:  maidlink help
    """

    def render(declared: list[results.MethodInfo]) -> str:
        rows = (
            (
                each["method"],
                " ".join([*each["required"], *(f"{name}?" for name in each["optional"])]),
                each["about"],
            )
            for each in declared
        )
        return table(["METHOD", "PARAMS", ""], rows)

    show(socket, as_json, render, methods.Help())


@daemon_command
@filters.server
@filters.owner
def maids(socket: str | None, as_json: bool, **params: Any) -> None:
    """List the maids, present and departed.

    \b
    Example:  maidlink maids --owner Steve
    """

    def render(maids: list[results.MaidRow]) -> str:
        rows = (
            (each["id"][:8], each["name"], each["server"], _owner(each), whereabouts(each), age(each["age"]))
            for each in maids
        )
        header = ["ID", "NAME", "SERVER", "OWNER", "STATE", "AGE"]
        return table(header, rows) if maids else "No maids are known."

    show(socket, as_json, render, methods.Maids(**params))


@daemon_command
@filters.chat
@filters.owner
@filters.server
@click.option("--show", multiple=True, callback=split_commas, help="Categories or keys whose values to add.")
@click.option("--containing", help="Only maids with a value that contains this text.")
def roster(socket: str | None, as_json: bool, **params: Any) -> None:
    """Print a line for each maid, with her owner, health and task. The badly hurt come first.

    \b
    Example:  maidlink roster --owner Steve
    """
    show(socket, as_json, lambda result: result["text"], methods.Roster(**params))


def _owner(maid: results.MaidRow) -> str | None:
    return maid["owner_name"] or maid["owner"]


@daemon_command
@click.argument("maid")
@filters.owner
def maid(socket: str | None, as_json: bool, **params: Any) -> None:
    """Show one maid's values as the game sent them.

    MAID is a name or a part of one, or a UUID or the start of one, with SERVER/ in front if need be.

    \b
    Example:  maidlink maid survival/琪露诺
    """

    def render(maid: results.MaidRow) -> str:
        head = one_line(f"{maid['name']} ({maid['server']}/{maid['id']}), owner {_owner(maid) or 'none'}")
        state = "live" if maid["fresh"] else f"NOT LIVE: {maid['why']}"
        values = table(["KEY", "VALUE"], maid["values"].items())
        return f"{head}\n{state}; {age(maid['age'])} old\n\n{values}"

    show(socket, as_json, render, methods.OneMaid(**params))


@daemon_command
@click.argument("maid")
@filters.owner
def context(socket: str | None, as_json: bool, **params: Any) -> None:
    """Print a maid's <context> block, as a model gets it.

    \b
    Example:  maidlink context 博丽灵梦
    """
    show(socket, as_json, lambda result: result["text"], methods.Context(**params))


@daemon_command
@click.argument("maid")
@click.argument("category")
@filters.owner
def query(socket: str | None, as_json: bool, **params: Any) -> None:
    """Print one context category of a maid.

    \b
    Example:  maidlink query 博丽灵梦 equipment
    """
    show(socket, as_json, lambda result: result["text"], methods.Query(**params))


@daemon_command
@click.argument("maid", required=False)
@filters.owner
@click.option("--portable", is_flag=True, help="As every model provider accepts them.")
def tools(socket: str | None, as_json: bool, **params: Any) -> None:
    """List the tools that a model gets for a maid, or for all maids.

    \b
    Example:  maidlink tools 博丽灵梦 --json
    """

    def render(tools: list[results.ToolSchema]) -> str:
        blocks = []
        for tool in tools:
            properties = tool["parameters"].get("properties")
            names = ", ".join(properties if isinstance(properties, dict) else ())
            head = one_line(f"{tool['name']}({names})")
            blocks.append("\n    ".join([head, *tool["description"].splitlines()]))
        return "\n".join(blocks)

    show(socket, as_json, render, methods.Tools(**params))
