"""Commands that print a stream until Ctrl-C."""

import json
import time
from typing import Any

import click

from bridge.app.cli import filters
from bridge.app.cli.output import daemon_command, follow, split_commas
from bridge.base import methods
from bridge.base.methods.results import TraceEvent, WatchEvent
from bridge.base.text import one_line


@daemon_command
@click.argument("maid", required=False)
@filters.owner
@click.option(
    "--keys", multiple=True, callback=split_commas, help="Only changes of these keys, with commas between."
)
@filters.server
def watch(socket: str | None, as_json: bool, **params: Any) -> None:
    """Print changes, arrivals, departures, link states and commands as they happen.

    \b
    Example:  maidlink watch 博丽灵梦 --keys work_task,healthy
    """
    follow(socket, as_json, _line, methods.Watch(**params))


@daemon_command
@click.argument("server")
def trace(socket: str | None, as_json: bool, server: str) -> None:
    """Print a server's frames, decoded, in both directions.

    \b
    Example:  maidlink trace survival --json
    """
    follow(socket, as_json, _line, methods.Trace(server=server))


def _line(event: WatchEvent | TraceEvent) -> str:
    if event["type"] == "missed":
        text = f"missed up to {event['data']['count']} events, because this reader was too slow"
    elif event["type"] == "frame":
        arrow = "<-" if event["data"]["direction"] == "in" else "->"
        text = f"{arrow} {json.dumps(event['data']['frame'], ensure_ascii=False)}"
    else:
        subject = "/".join(filter(None, [event["server"], str(event.get("maid", ""))[:8]]))
        text = f"{subject} {event['type']} {json.dumps(event['data'], ensure_ascii=False)}"
    return f"{time.strftime('%H:%M:%S')} {one_line(text)}"
