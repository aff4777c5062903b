"""Commands that print a stream until Ctrl-C."""

import json
import time
from contextlib import suppress
from typing import Any

import click

from bridge.cli.output import connected, daemon_command, print_json, print_text
from bridge.text import one_line


@daemon_command
@click.argument("maid", required=False)
@click.option("--keys", multiple=True, help="Report changes of these keys only, separated by commas.")
@click.option("--server", help="Only this server's events.")
def watch(socket: str | None, as_json: bool, keys: tuple[str, ...], **params: Any) -> None:
    """Print changes, arrivals, departures, link states and commands as they happen.

    \b
    Example:  maidlink watch 博丽灵梦 --keys work_task,healthy
    """
    wanted = [key.strip() for each in keys for key in each.split(",")]
    _follow(socket, as_json, "watch", keys=wanted or None, **params)


@daemon_command
@click.argument("server")
def trace(socket: str | None, as_json: bool, server: str) -> None:
    """Print a server's frames, decoded, in both directions.

    \b
    Example:  maidlink trace survival --json
    """
    _follow(socket, as_json, "trace", server=server)


def _follow(socket: str | None, as_json: bool, method: str, **params: Any) -> None:
    with suppress(KeyboardInterrupt), connected(socket, as_json) as client:
        client.ask(method, **params)
        for event in client.events():
            if as_json:
                print_json(event)
            else:
                print_text(f"{time.strftime('%H:%M:%S')} {one_line(_describe(event))}")


def _describe(event: Any) -> str:
    data = event["data"]
    if event["type"] == "missed":
        return f"missed up to {data['count']} events, because this reader was too slow"
    if event["type"] == "frame":
        return (
            f"{'<-' if data['direction'] == 'in' else '->'} {json.dumps(data['frame'], ensure_ascii=False)}"
        )
    subject = "/".join(filter(None, [event["server"], event.get("maid", "")[:8]]))
    return f"{subject} {event['type']} {json.dumps(data, ensure_ascii=False)}"
