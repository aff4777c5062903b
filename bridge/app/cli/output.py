"""What the commands that talk to the daemon share: their two options, and how they print."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from bridge.base.client import Client
from bridge.base.errors import MaidlinkError
from bridge.base.methods import MaidRow, ServerStatus
from bridge.base.system.terminal import output_is_read_as_utf8
from bridge.base.text import escape_controls, one_line
from bridge.base.words import ENGLISH

socket_option = click.option(
    "--socket",
    metavar="PATH",
    envvar="MAIDLINK_SOCKET",
    help="The daemon's debug socket. Default: $MAIDLINK_SOCKET, your own daemon's, then the service's.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


@contextmanager
def connected(socket: str | None, as_json: bool) -> Iterator[Client]:
    try:
        with Client(socket) as client:
            yield client
    except MaidlinkError as error:
        if as_json:
            print_json({"error": {"message": str(error), "data": error.data}})
        raise


def print_text(text: str) -> None:
    print(escape_controls(text), flush=True)


def print_json(value: object) -> None:
    print_text(json.dumps(value, ensure_ascii=not output_is_read_as_utf8()))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns that line up with Chinese in them. rich's own tables take too long to import."""
    cells = [header, *(["-" if cell is None else one_line(str(cell), 200) for cell in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    )


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def age(seconds: float | None) -> str | None:
    return None if seconds is None else f"{seconds:.1f} s" if seconds < 10 else ENGLISH.duration(seconds)


def tick_rate(server: ServerStatus) -> str | float | None:
    return "paused" if server["paused"] else server["tick_rate"]


def whereabouts(maid: MaidRow) -> str:
    if maid["present"]:
        return "live" if maid["fresh"] else "old"
    if "replaced_by" in maid:
        return "revived"
    return "gone" if maid["left_reason"] == "unloaded" and not maid["left_seen"] else maid["left_reason"]
