"""A turn: the plugins' blocks, then the maids' contexts, then the player's message."""

from collections.abc import Iterable
from typing import Literal

from attrs import evolve, frozen

from bridge.agent.context import context_block
from bridge.text import cut, defuse, inline

MAX_PLUGIN_BLOCK = 2000


@frozen
class Block:
    kind: Literal["plugin", "context"]
    name: str
    text: str
    module_name: str = ""

    def tagged(self) -> str:
        if self.kind == "context":
            return context_block(self.text)
        name = inline(self.name, 100).replace('"', "&quot;").replace(">", "&gt;")
        opening = f'<plugin_runtime_context name="{name}" module_name="{self.module_name}">'
        return f"{opening}\n{self.text}\n</plugin_runtime_context>"


def plugin_block(name: str, module_name: str, text: str) -> Block:
    return Block("plugin", name, defuse(cut(text, MAX_PLUGIN_BLOCK)), module_name)


def within_budget(
    plugins: list[Block], contexts: Iterable[Block], maids: int, budget: int
) -> tuple[list[Block], int]:
    """The blocks that fit `budget` characters, and how many of the `maids` were left out.

    The first maid is always there: a chat must not lose her to a talkative plugin.
    """
    kept: list[Block] = []
    room, taken = budget - sum(len(block.text) for block in plugins), 0
    for block in contexts:
        room -= len(block.text)
        if kept and room < 0:
            break
        taken += 1
        if block.text:
            kept.append(block)
    if left_out := maids - taken:
        line = f"- Maids left out: {left_out} more maids of this chat are not shown, to save space"
        kept[-1] = evolve(kept[-1], text=f"{kept[-1].text}\n{line}")
    return plugins + kept, left_out


def turn_text(blocks: list[Block], message: str) -> str:
    return "\n".join([*(block.tagged() for block in blocks), defuse(message)])
