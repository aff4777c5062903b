"""A turn: the plugins' blocks, then the maids' contexts, then the player's message."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from typing import Literal

from attrs import evolve, frozen

from bridge.base.text import cut, defuse, inline
from bridge.maids.context_text import context_block
from bridge.maids.roster import RosterLine, roster_text

MAX_PLUGIN_BLOCK = 2000
_SHORTEST_LINE = 12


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

    @property
    def cost(self) -> int:
        """The characters that it adds to a turn."""
        return len(self.tagged()) + 1


def plugin_block(name: str, module_name: str, text: str) -> Block:
    return Block("plugin", name, defuse(cut(text, MAX_PLUGIN_BLOCK)), module_name)


def with_last_line(blocks: list[Block], line: str) -> list[Block]:
    if not blocks:
        return [Block("context", "", line)]
    return [*blocks[:-1], evolve(blocks[-1], text=f"{blocks[-1].text}\n{line}")]


def within_budget(
    by_priority: Sequence[int],
    full: Callable[[int], Block | None],
    brief: Callable[[int], RosterLine],
    budget: int,
) -> tuple[list[Block], list[int]]:
    """The blocks for a chat's maids, and which maids they show. Maids are numbered in the order of showing.

    Every maid gets a roster line if there is room for that, and the room that is left turns lines into full
    blocks, in order of priority. `full` gives None for a maid who gets only her line. The first is always
    shown, and in full if she is the only one: a chat must not lose her to a talkative plugin.
    """
    full, brief = cache(full), cache(brief)
    total = len(by_priority)

    def assemble(in_full: Sequence[int], in_brief: Sequence[int]) -> list[Block]:
        blocks = [block for number in sorted(in_full) if (block := full(number))]
        lines = [brief(number) for number in in_brief]
        if lines:
            blocks.append(Block("context", "roster", roster_text(lines)))
        if left_out := total - len(in_full) - len(in_brief):
            note = f"- Maids left out: {left_out} more maids of this chat are not shown, to save space"
            blocks = with_last_line(blocks, note)
        return blocks

    def split(shown: int, upgraded: int) -> tuple[list[int], list[int]]:
        in_full = [number for number in by_priority[:upgraded] if full(number)]
        return in_full, [number for number in by_priority[:shown] if number not in in_full]

    def fits(shown: int, upgraded: int) -> bool:
        return sum(block.cost for block in assemble(*split(shown, upgraded))) <= budget

    def all_fit_in_full() -> bool:
        costs = accumulate(block.cost if (block := full(number)) else 0 for number in by_priority)
        return all(cost <= budget for cost in costs) and fits(total, total)

    if total <= 1 or all_fit_in_full():
        shown = upgraded = total
    elif total * _SHORTEST_LINE <= budget and fits(total, 0):
        shown, upgraded = total, _greatest(total, lambda count: fits(total, count))
    else:  # Not even the lines fit. Then the first maid's block is worth more than a few of them.
        upgraded = 1 if fits(1, 1) else 0
        shown = max(1, _greatest(total, lambda count: fits(count, upgraded)))
    return assemble(*split(shown, upgraded)), sorted(by_priority[:shown])


def _greatest(limit: int, holds: Callable[[int], bool]) -> int:
    """The greatest count up to `limit` that holds, or 0. Small counts cost less, so they are tried first."""
    bound = 1
    while bound < limit and holds(bound):
        bound *= 2
    return bisect_left(range(1, min(bound, limit) + 1), True, key=lambda count: not holds(count))


def turn_text(blocks: list[Block], message: str) -> str:
    return "\n".join([*(block.tagged() for block in blocks), defuse(message)])
