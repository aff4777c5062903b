"""Plays a short scene on the demo's stage, and saves what `maidlink top` then shows as an SVG file."""

import re
import sys
from collections.abc import Iterator
from html import escape
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from rich.terminal_theme import MONOKAI

from bridge.app.cli.top import fetch
from bridge.app.cli.top_view import View
from bridge.sim.demo.processes import wait_for
from bridge.sim.demo.stage import Stage, open_stage

COLUMNS, ROWS = 80, 17
CELL, LINE, MARGIN = 9, 20, 14
SWITCHES = {"博丽灵梦": "attack", "十六夜咲夜": "brew_tea", "琪露诺": "fishing"}


def play(stage: Stage) -> None:
    for maid, task in SWITCHES.items():
        stage.ask("call", maid=maid, tool="switch_work_task", args={"task_id": task})
    stage.game.tell("hurt 博丽灵梦")
    stage.game.tell("unload 魂魄妖梦")
    wait_for("her to be gone for a while", lambda: stage.ask("maid", maid="魂魄妖梦")["age"] > 4)
    stage.ask("call", maid="魂魄妖梦", tool="switch_work_task", args={"task_id": "farm"})


def draw(line: list[Segment], y: int) -> Iterator[str]:
    """Each character is put in its cell. rich's own SVG export squeezes wide ones into one cell."""
    column = 0
    for text, style, _ in line:
        colour = style.color.get_truecolor(MONOKAI) if style and style.color else MONOKAI.foreground_color
        look = f'fill="{colour.hex}"' + ' opacity="0.6"' * bool(style and style.dim)
        for run in re.finditer(r"[!-~]+|\S", text):
            x = MARGIN + CELL * (column + cell_len(text[: run.start()]))
            yield f'<text x="{x}" y="{y}" {look}>{escape(run[0])}</text>'
        column += cell_len(text)


def main(file: str) -> None:
    with open_stage("native") as stage:
        play(stage)
        lines = Console(width=COLUMNS).render_lines(View().render(*fetch(stage.socket), COLUMNS, ROWS))
    width, height = COLUMNS * CELL + 2 * MARGIN, len(lines) * LINE + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="monospace" font-size="15">',
        f'<rect width="100%" height="100%" rx="8" fill="{MONOKAI.background_color.hex}"/>',
        *("".join(draw(line, MARGIN + LINE * row - 5)) for row, line in enumerate(lines, 1)),
        "</svg>\n",
    ]
    Path(file).write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
