"""Many entries as one short text: what has changed, and not every step on the way.

Routine that changed nothing is dropped, like entries about one maid are folded into a line, and so are like
lines about many maids. If the text is still too long, the least important lines go.
"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any

from attrs import frozen

from bridge.base.jsontext import loads
from bridge.base.text import inline, keys_as_words, listed
from bridge.base.words import ENGLISH
from bridge.game.mirror.records import UNLOADED
from bridge.journal import kinds
from bridge.journal.entries import Row
from bridge.journal.kinds import ARRIVED, COMMAND, LEFT, ROUTINE, TASK
from bridge.journal.wording import entry_text, name_and_data
from protocol.messages import DIED, OWNER_JOINED

Run = list[Row]  # Like entries about one maid, oldest first.
Line = list[Run]  # One run, or those of a crowd.

CROWD = 4  # So many like lines become one.
_CROWD_NAMED = 8
_MISSING_NAMED = 30  # On MaidBridge, this is all that `history` can tell of deaths.
_JUST_NOW = 120.0
_SUMMARY = 400  # Characters that are kept free for saying what was cut.
_TASKS_BETWEEN = 4


@frozen(kw_only=True)
class Digest:
    now: float
    max_characters: int
    for_turn: bool  # A turn has no word of the routine, and its latest news needs no time.
    asked_for: Collection[str]  # Kinds that the reader has named. They are listed even if they are routine.
    more: bool  # There are entries beyond those that are given.
    first_id: Callable[[str, str], str]  # By her server and UUID.
    owner_name: Callable[[Row], str | None]  # None unless it is to be shown.
    is_here: Callable[[Row], bool]
    held_back: Callable[[Row], Collection[str]] = lambda row: ()  # What was taken out of a row's data.

    def text(self, rows: Sequence[Row]) -> str:
        """Oldest first, as the rows are."""
        news = rows if LEFT in self.asked_for or ARRIVED in self.asked_for else _without_round_trips(rows)
        runs = self._without_noise(self._folded(news))
        lines = self._crowds_joined(runs)
        unlisted = Counter(row.kind for row in rows) - Counter(row.kind for run in runs for row in run)
        routine = ""
        if unlisted and not self.for_turn:
            routine = f"- Not listed, as routine: {_counts(unlisted)}. Ask for those kinds to see them."
        footer = "- There are more entries than these." if self.more else ""
        texts = {index: self._line_text(line) for index, line in enumerate(lines)}
        if sum(len(text) + 1 for text in (*texts.values(), routine)) + len(footer) > self.max_characters:
            room, cut = self.max_characters - _SUMMARY - len(routine), []
            for index in sorted(texts, key=lambda index: (_priority(lines[index][0][0]), -index)):
                if (room := room - len(texts[index]) - 1) < 0:
                    del texts[index]
                    cut += [row for run in lines[index] for row in run]
            footer = self._summary(cut)
        return "\n".join(filter(None, [*texts.values(), routine, footer]))

    # What makes a line.

    def _folded(self, rows: Sequence[Row]) -> list[Run]:
        """Each run stands in the place of its last entry."""
        groups: dict[object, Run] = {}
        for row in rows:
            alike: object = None
            if row.kind == COMMAND:
                alike = tuple(map(loads(row.data).get, ("tool", "code", "who", "player")))
            elif row.kind == kinds.ORDER:
                alike = tuple(map(loads(row.data).get, ("order", "code")))
            elif kinds.of(row.kind).is_talk or not row.server:  # The second is made for this reader.
                alike = row.id
            key = row.server, self.first_id(row.server, row.maid), row.kind, row.rank, alike
            groups.setdefault(key, []).append(row)
        runs: list[Run] = []
        for group in groups.values():
            runs += [group] if len(group) >= kinds.of(group[0].kind).fold_from else [[row] for row in group]
        return sorted(runs, key=_place)

    def _without_noise(self, runs: list[Run]) -> list[Run]:
        if self.for_turn:
            return [run for run in runs if run[0].kind != OWNER_JOINED and not _ends_as_it_began(run)]
        lines = Counter(run[0].kind for run in runs)
        noisy = {kind for kind in (COMMAND, OWNER_JOINED) if lines[kind] >= CROWD}.difference(self.asked_for)
        return [run for run in runs if run[0].kind not in noisy]

    def _crowds_joined(self, runs: list[Run]) -> list[Line]:
        crowds: dict[object, Line] = {}
        for index, run in enumerate(runs):
            last = run[-1]
            alike: object = None
            if last.kind in self.asked_for:
                pass
            elif last.kind in (LEFT, ARRIVED):
                alike = last.kind, last.data, self._is_back(last)
            elif last.kind == TASK and not _ends_as_it_began(run):
                alike = last.kind, loads(last.data).get("to")
            crowds.setdefault(alike or index, []).append(run)
        lines: list[Line] = []
        for crowd in crowds.values():
            lines += [crowd] if len(crowd) >= CROWD else [[run] for run in crowd]
        return sorted(lines, key=lambda line: _place(line[-1]))

    # The words.

    def _line_text(self, line: Line) -> str:
        last = line[-1][-1]
        when = "" if self.for_turn and self.now - last.time < _JUST_NOW else f"{self._ago(last)}: "
        return f"- {when}{self._crowd_text(line) if len(line) > 1 else self._run_text(line[0])}"

    def _run_text(self, run: Run) -> str:
        first, last = run[0], run[-1]
        name, data = name_and_data(last)
        if last.kind == TASK:
            data["from"], *between = (loads(row.data).get("from") for row in run)
            data["between"] = list(dict.fromkeys(between))[-_TASKS_BETWEEN:]
        text = self._entry_text(last, name, data, self.owner_name(last))
        if len(run) > 1:
            times = "changes" if last.kind == TASK else "times"
            text += f" ({'at least ' * self.more}{len(run)} {times} since {self._ago(first)})"
        return text

    def _crowd_text(self, line: Line) -> str:
        last = line[-1][-1]
        data = {key: value for key, value in loads(last.data).items() if key != "from"}
        may_be_dead = last.kind == LEFT and not data.get("seen") and not self.for_turn
        names = listed(
            (self._short_name(run[-1]) for run in line), _MISSING_NAMED if may_be_dead else _CROWD_NAMED
        )
        return f"{self._entry_text(last, f'{len(line)} maids', data, None)}: {names}"

    def _entry_text(self, row: Row, name: str, data: dict[str, Any], owner_name: str | None) -> str:
        text = entry_text(row.kind, name, row.server, data, owner_name, held_back=self.held_back(row))
        return f"{text} and came back" if self._is_back(row) else text

    def _is_back(self, row: Row) -> bool:
        """The entry of her return may be unwritten, or not among those that were asked for."""
        return row.kind == LEFT and self.is_here(row)

    def _short_name(self, row: Row) -> str:
        name, owner_name = inline(keys_as_words(row.name), 20), self.owner_name(row)
        return f"{name} ({inline(owner_name, 16)})" if owner_name else name

    def _ago(self, row: Row) -> str:
        if row.time > self.now + _JUST_NOW:  # The machine's date was wrong then, or is now.
            return "an unknown time ago"
        return f"{ENGLISH.duration(max(0.0, self.now - row.time))} ago"

    def _summary(self, cut: list[Row]) -> str:
        counts = Counter(kinds.of(row.kind).id or "other" for row in cut)
        text = f"- Not shown, to save space: {_counts(counts)}{' and more' * self.more}."
        deaths = {(row.server, self.first_id(row.server, row.maid)): row for row in cut if row.kind == DIED}
        if dead := [self._short_name(row) for row in deaths.values()]:
            if len(listed(dead, len(dead))) > _SUMMARY // 2:  # More names are worth more than their owners.
                dead = [inline(keys_as_words(row.name), 20) for row in deaths.values()]
            fitting = (n for n in range(min(len(dead), 100), 1, -1) if len(listed(dead, n)) <= _SUMMARY // 2)
            text += f" Those who died: {listed(dead, next(fitting, 1))}."
        return text


def _without_round_trips(rows: Sequence[Row]) -> list[Row]:
    """Of her leavings and returns only the last stays, and only if she is not where she was before them."""
    trips: dict[tuple[str, str], Run] = {}
    kept = []

    def end(trip: Run) -> None:
        if trip and (trip[0].kind == trip[-1].kind or _is_put_away(trip[-1])):
            kept.append(trip[-1])

    for row in rows:
        her = row.server, row.maid
        if row.kind in (LEFT, ARRIVED) and row.rank == ROUTINE:
            trips.setdefault(her, []).append(row)
            continue
        kept.append(row)
        # If she left just before her death, then she was missed before the game had said why.
        if row.kind == DIED and (trip := trips.pop(her, None)) and trip[-1].kind != LEFT:
            end(trip)
    for trip in trips.values():
        end(trip)
    return sorted(kept, key=lambda row: _place([row]))


def _is_put_away(row: Row) -> bool:
    return row.kind == LEFT and loads(row.data).get("reason") != UNLOADED


def _ends_as_it_began(run: Run) -> bool:
    return run[0].kind == TASK and loads(run[0].data).get("from") == loads(run[-1].data).get("to")


def _place(run: Run) -> int:
    """A `missed` that was made for this reader has no server, and comes first."""
    return run[-1].id if run[-1].server else -1


def _priority(row: Row) -> int:
    """A new maid matters more than one who is back."""
    return kinds.of(LEFT if row.kind == ARRIVED and row.rank == ROUTINE else row.kind).priority


def _counts(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in counts.items())
