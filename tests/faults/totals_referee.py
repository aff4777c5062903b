"""Knows what the maids have gathered, and holds the totals on the disk and in a report to that."""

from collections import Counter


class TotalsReferee:
    def __init__(self, require, sql, counts):
        self.require, self._sql, self._counts = require, sql, counts
        self._gathered = Counter()  # All that the mod has counted, by her UUID, her owner and the item.
        self._stored = Counter()  # Of that, what is in the events that the disk says it has,
        self._lost = Counter()  # and in those that the mod's log dropped.

    def gathered(self, event):
        self._gathered += _of(event)

    def stored(self, event):
        self._counts["gathered events"] += 1
        self._stored += _of(event)

    def lost(self, event):
        self._lost += _of(event)

    def check_disk(self):
        query = "SELECT maid, owner, item, sum(count) FROM tallies JOIN tally_hours ON tally = id GROUP BY id"
        on_disk = Counter({(maid, owner, item): count for maid, owner, item, count in self._sql(query)})
        self.require(15, on_disk == self._stored, f"the disk has {on_disk}, and not {self._stored}")

    def check_report(self, report, who):
        """`who` gives the first UUID of each."""
        reported, expected = Counter(), Counter()
        for her in report["maids"]:
            for item, count in her["items"].items():
                reported[who[her["id"]], her["owner"], item] += count
        for (maid, owner, item), count in (self._gathered - self._lost).items():
            expected[who[maid], owner, item] += count
        self.require(15, reported == expected, f"the report has {reported}, and the game {expected}")


def _of(event):
    items = event.data["items"] if event.kind == "gathered" else {}
    return Counter({(event.maid, event.owner, item): count for item, count in items.items()})
