"""Knows what the game reported and what is on the disk, and holds the journal, turns and speech to that.

It works out who may see an entry, and who has a maid's voice, without any of the daemon's code for it.
"""

import json
import re
from collections import Counter

import trio
from attrs import define, field

from bridge.base.config.settings import HttpClient
from bridge.journal.entries import Row
from tests.faults.disk import SLOWEST
from tests.faults.totals_referee import TotalsReferee
from tests.support.rig import ALEX, STEVE, unix_time

CLIENTS = {
    each.name: each
    for each in (
        HttpClient("all", "", "control"),
        HttpClient("steve", "", "control", owners=(STEVE,)),
        HttpClient("alex", "", "read", owners=(ALEX,)),
        HttpClient("far", "", "control", servers=("elsewhere",)),
    )
}
SOCKET = ""  # In place of a client's name.
SPEECH = ("chat", "said")
# Each line, answer and killer has a number of its own, so that a text shows which entries it tells of.
MARK = re.compile(r"(?:line|answer|Zombie)#\d+")


def stored(client, chat):
    return f"{client}/{chat}" if client else chat


def client_of(stored_chat):
    return stored_chat.rpartition("/")[0]


def sees(client, owner):
    if client == SOCKET:
        return True
    return CLIENTS[client].servers is None and owner in (CLIENTS[client].owners or [owner])


@define
class Reader:
    """It keeps its place across connections, and across the daemon's restarts."""

    client: str
    chat: str | None = None
    kinds: list | None = None
    place: int = 0
    warned: bool = False  # This connection has said that entries were pruned.


@define
class Line:
    maid: str
    spoken: float
    answers: list = field(factory=list)  # Those that the player saw.


class JournalReferee:
    def __init__(self, referee, disk):
        self.require, self.note, self._sql = referee.require, referee.note, disk.store.sql
        self.counts = Counter()
        self.totals = TotalsReferee(self.require, self._sql, self.counts)
        self.rows = {}  # Every entry that was ever on the disk, by id.
        self.lines = {}  # By their marks.
        self._marked = {}  # The entry of each mark.
        self._events = {}  # What the mod has recorded, by run and n.
        self._dropped = set()  # The events that its log had no room for.
        self._journalled = Counter()  # For each run, the n up to which entries or `missed` cover it.
        self._who = {}  # For each UUID, the first that she had.
        self._names = {}  # Of each UUID.
        self._owners = {}  # All that each maid has had, by her first UUID.
        self._voices = [(0.0, [])]  # From when the disk had which bindings with a voice, the newest first.
        self._bound = {}  # For each chat and target: when its `bind` was answered.
        self._shared = set()  # Each chat with an owner who may have shared his places there.
        self._revivals = {}  # For each new UUID: the id of its `revived` entry, and the old UUID.
        self._deaths = []
        self._told = set()  # Chats, each with the id of a death that a turn has carried.
        self._shown = Counter()  # What maids have said.
        self._answers = []
        disk.after_commit.append(self._look_at_disk)

    # What the game does.

    def meet(self, maids):
        for maid in maids:
            self._names[maid.id] = maid.name
            first = self._who.setdefault(maid.id, self._who.get(maid.was, maid.id))
            self._owners.setdefault(first, set()).add(maid.owner)

    def recorded(self, run, event):
        self._events[run, event.n] = event

    def dropped(self, run, event):
        self._dropped.add((run, event.n))

    def acknowledged(self, run, n):
        self.require(
            7, n <= self._journalled[run], f"event {n} of {run} was acknowledged, but is not on disk"
        )

    def spoke(self, maid):
        self.lines[mark := f"line#{len(self.lines)}"] = Line(maid, trio.current_time())
        return mark

    def mark_of(self, row):
        return json.loads(row.data)["text"]

    def shown(self, text):
        self._shown[text] += 1
        if line := self.lines.get(text.partition(" to ")[2].replace(" ", "#")):
            line.answers.append(text)
            self.counts["answered lines"] += 1
            self.require(10, len(line.answers) == 1, f"the player saw {line.answers}")

    # What reaches the disk.

    def _look_at_disk(self):
        query = f"SELECT {', '.join(Row._fields)} FROM journal WHERE id > ? ORDER BY id"
        for row in map(Row._make, self._sql(query, len(self.rows))):
            self.rows[row.id] = row
            self.note(f"entry {row.id}: {row.kind} {row.name} {row.maid[:8]} {row.private} {row.data[:90]}")
            self._check_row(row, json.loads(row.data))
        for run, n in self._sql("SELECT run, n FROM event_runs WHERE run NOT LIKE 'maidbridge%'"):
            self._pass_over(run, n)
        self.totals.check_disk()
        voices = self._sql("SELECT chat, target, her_owner FROM bindings WHERE voice ORDER BY voice DESC")
        if voices != self._voices[-1][1]:
            self._voices.append((trio.current_time(), voices))

    def _check_row(self, row, data):
        if mark := MARK.search(row.data):
            self.require(7, mark[0] not in self._marked, f"entry {row.id} repeats {mark[0]}")
            self._marked[mark[0]] = row
        if row.kind == "died":
            self._deaths.append(row)
        elif row.kind == "revived":
            self._revivals[row.maid] = row.id, data["was"]
            self.require(13, self._who[data["was"]] == self._who[row.maid], f"entry {row.id} joins two maids")
        elif row.kind == "chat":
            self.counts["lines"] += 1
            voices = self._possible_voices(row, self.lines[data["text"]].spoken)
            self.require(11, row.private in voices, f"entry {row.id} is for {row.private!r}, not {voices}")
        if row.run and not row.run.startswith("maidbridge"):
            self._check_event(row, data)

    def _check_event(self, row, data):
        covered = range(row.n + 1 - (data["count"] if row.kind == "missed" else 1), row.n + 1)
        last = self._journalled[row.run]
        self.require(7, covered[0] > last, f"entry {row.id} covers {covered}, after event {last}")
        self._pass_over(row.run, covered[0] - 1)
        self._journalled[row.run] = row.n
        if row.kind == "missed":
            for n in covered:
                self.totals.lost(self._events[row.run, n])
            self.counts["events told as missed"] += len(covered)
            held = [n for n in covered if (row.run, n) not in self._dropped]
            self.require(7, not held, f"entry {row.id} gives up on {held}, which the mod still held")
        else:
            self.counts["events"] += 1
            event = self._events[row.run, row.n]
            same = (row.kind, row.maid, row.owner, data) == (event.kind, event.maid, event.owner, event.data)
            self.require(7, same, f"entry {row.id} is not {event}")

    def _pass_over(self, run, up_to):
        """What was gathered goes into the totals. Of an earlier run's lines, only the numbers are left."""
        for n in range(self._journalled[run] + 1, up_to + 1):
            self._journalled[run], event = n, self._events[run, n]
            if event.kind == "gathered":
                self.totals.stored(event)
            else:
                self.counts["lines that a restart lost"] += 1
                self.require(7, event.kind == "chat", f"event {n} of {run} has no entry")

    def _possible_voices(self, row, since):
        """The daemon may have heard the line at any time since, and may not know her other UUIDs.

        A voice that was bound under another owner is never hers. If she has had another, any may have lapsed.
        """
        possible, her = set(), self._who[row.maid]
        was_given_away = len(self._owners[her]) > 1
        self.counts["lines after a change of owner"] += was_given_away
        for start, voices in reversed(self._voices):
            able = [
                (chat, target)
                for chat, target, her_owner in voices
                if sees(client_of(chat), row.owner)
                and (target == row.owner or her_owner in (None, row.owner))
            ]
            for chat, target in able:
                if self._who.get(target) == her:
                    possible.add(chat)
                if target == row.maid and not was_given_away:
                    break
            else:
                possible.add(next((chat for chat, target in able if target == row.owner), ""))
            if start < since - SLOWEST:
                break
        return possible

    def _is_pruned(self, row):
        return not self._sql("SELECT 1 FROM journal WHERE id = ?", row.id)

    # Who may see what, and who must.

    def bound(self, chat, target):
        self._bound.setdefault(chat, {}).setdefault(target, unix_time())

    def unbinding(self, chat, target):
        """From now on, the chat has no claim to news of that owner, or of that maid under any UUID."""
        same = self._who.get(target, target)
        own = self._bound.get(chat, {})
        self._bound[chat] = {each: own[each] for each in own if self._who.get(each, each) != same}

    def may_be_shared(self, chat, owner):
        self._shared.add((chat, owner))

    def _may_see_places(self, client, chat, owner, alone):
        return chat is None or owner == alone or (stored(client, chat), owner) in self._shared

    def _may_see(self, client, chat, row, alone=None, is_delivery=True):
        """`alone` is the player who asks in private. Talk is his, or else only an entry for her voice."""
        if row.kind in SPEECH and (row.owner == alone or not is_delivery):
            self.counts["talk read by her owner"] += row.owner == alone
            return row.owner == alone and sees(client, row.owner)
        if row.kind in ("link", "missed"):
            return client == SOCKET or CLIENTS[client].servers is None
        if row.kind in SPEECH and chat is not None and row.private != stored(client, chat):
            return False
        if row.kind in SPEECH and client not in (SOCKET, client_of(row.private)):
            return False
        return sees(client, row.owner)

    def _earlier_ids(self, uuid, before):
        """Her UUID, and those that the journal had joined to it before this entry."""
        found = []
        while uuid not in found:  # A restored world can make a ring of them.
            found.append(uuid)
            if uuid in self._revivals and self._revivals[uuid][0] <= before:
                uuid = self._revivals[uuid][1]
        return found

    def _is_owed(self, client, chat, row):
        if not self._may_see(client, chat, row):
            return False
        if chat is None or row.kind == "missed":
            return True
        own = self._bound.get(stored(client, chat), {})
        # An event that names her earlier UUIDs is hers, even if no delta ever showed that life.
        named = event.earlier if row.maid and (event := self._events.get((row.run, row.n))) else ()
        # Unless a restored world has undone that life, or the daemon lost her trail under an older mod.
        if self.counts["restored worlds"] or self.counts["runs that named no earlier life"]:
            named = ()
        targets = (row.owner, *self._earlier_ids(row.maid, row.id), *named)
        return any(own[each] < row.time for each in targets if each in own)

    def check_entry(self, client, chat, entry, alone=None, is_delivery=True):
        if entry["server"] is None:  # A `missed` that is made for this reader.
            return
        self.counts["entries read"] += 1
        row, who = self.rows.get(entry["id"]), f"{client!r} with the chat {chat}"
        if row is None or (row.kind, row.maid) != (entry["kind"], entry["maid"] or ""):
            self.require(8, False, f"{who} got {entry}, which is not on disk")
            return
        may_see = self._may_see(client, chat, row, alone, is_delivery)
        self.require(11 if row.kind == "chat" else 9, may_see, f"{who} got {entry}")
        if {"position", "tombstone"} & entry["data"].keys():
            self.require(9, self._may_see_places(client, chat, row.owner, alone), f"{who} got {entry}")
        self.counts["entries whose places were held back"] += "held_back" in entry
        same = self._who.get(entry["first_id"]) == self._who.get(entry["maid"])
        self.require(13, same, f"{entry} has another maid's first_id")
        if row.kind == "command" and client not in (SOCKET, client_of(row.private)):
            self.require(9, not {"chat", "player"} & entry["data"].keys(), f"{who} got {entry}")
        if client != SOCKET:
            self.require(9, all(each.startswith(client) for each in entry["chats"]), f"{who} got {entry}")

    def check_text(self, client, chat, text, alone=None):
        if re.search(r"-?\d+, -?\d+, -?\d+", text):
            allowed = any(self._may_see_places(client, chat, owner, alone) for owner in (STEVE, ALEX))
            self.require(9, allowed, f"{client!r}, {chat} read a place in {text!r}")
        for mark in MARK.findall(text):
            row = self._marked.get(mark)
            promise = 11 if mark.startswith("line") else 9
            may_see = row and self._may_see(client, chat, row, alone, is_delivery=False)
            self.require(promise, may_see, f"{client!r}, {chat} read {mark}")

    # Readers that resume.

    def unread(self, reader, before=None):
        """The ids after its place that it should have got, less those that it was told are pruned."""
        ids = range(reader.place + 1, len(self.rows) + 1 if before is None else before)
        return [
            row.id
            for row in filter(None, map(self.rows.get, ids))
            if reader.kinds is None or row.kind in (*reader.kinds, "missed")
            if self._is_owed(reader.client, reader.chat, row) and not (reader.warned and self._is_pruned(row))
        ]

    def read(self, reader, entry):
        self.check_entry(reader.client, reader.chat, entry)
        if entry["server"] is None:
            reader.warned = True
            self.counts["readers told of pruning"] += 1
            self.require(8, entry["id"] >= reader.place, f"{reader} was sent back by {entry}")
            self.move(reader, entry["id"])
        else:
            self.require(8, entry["id"] > reader.place, f"{reader} got entry {entry['id']}")
            self.move(reader, entry["id"] - 1)
            reader.place = entry["id"]

    def move(self, reader, place):
        if skipped := self.unread(reader, place + 1):
            self.require(8, False, f"{reader} never got {skipped}")
        reader.place = place

    # Speech, turns and bindings.

    def answered(self, client, chat, row, text, code):
        """`row` is the line, or None if she was made to speak unasked."""
        self._answers.append((text, code))
        if row and code in ("OK", "UNKNOWN"):
            own = (
                client in (SOCKET, client_of(row.private))
                if chat is None
                else stored(client, chat) == row.private
            )
            self.require(10, own, f"{client!r}, {chat} could answer entry {row.id}")

    def check_answers(self):
        for text, code in self._answers:
            self.counts["outcomes of say"] += 1
            times = {"OK": [1], "UNKNOWN": [0, 1]}.get(code, [0])
            self.require(
                10, self._shown[text] in times, f"{text} was {code}, and shown {self._shown[text]} times"
            )

    def turn(self, client, chat, text):
        self.check_text(client, chat, text)
        self.counts["turns"] += 1
        self._check_net_change(text)
        for row in self._deaths:
            if _tells_of(text, row) or ("Some entries are lost" in text and self._is_pruned(row)):
                self._told.add((stored(client, chat), row.id))

    def _check_net_change(self, text):
        """Each life leaves or comes back once at most. Only a restored world adds a return after a death."""
        moves = [line for line in text.splitlines() if re.search(r" (left \(|came back)", line)]
        self.counts["comings and goings told"] += len(moves)
        for name, lives in Counter(self._names.values()).items():
            deaths = sum(row.name == name for row in self._deaths) if self.counts["restored worlds"] else 0
            told = sum(line.count(name) * _times(line) for line in moves)
            self.require(14, told <= lives + deaths, f"a turn has {name} come or go {told} times")

    def check_deaths(self, client, chat, up_to):
        for row in self._deaths:
            if row.id <= up_to and self._is_owed(client, chat, row):
                self.counts["deaths owed to chats"] += 1
                told = (stored(client, chat), row.id) in self._told
                self.require(12, told, f"no turn of {stored(client, chat)} told of entry {row.id}")

    def check_bindings(self, rows, maids, names_was):
        """`rows` are the socket's `bindings`, once the mirror equals the game."""
        for maid in maids:
            earlier = self._earlier_ids(maid.id, len(self.rows))[1:]
            if names_was and maid.was:
                earlier += self._earlier_ids(maid.was, len(self.rows))
            # Only a restored world brings her back from before these.
            later = [
                each for each in self._revivals if maid.id in self._earlier_ids(each, len(self.rows))[1:]
            ]
            for chat, own in self._bound.items():
                for old in sorted(own.keys() & {*earlier, *later}):
                    self.counts[f"bindings across a {'restored world' if old in later else 'revival'}"] += 1
                    found = [
                        her["id"]
                        for row in rows
                        if row["chat"] == chat and "maid" in row
                        for her in row["maids"]
                    ]
                    self.require(13, maid.id in found, f"{chat} was bound to {old[:8]}, and now has {found}")

    def check_report(self, report):
        self.totals.check_report(report, self._who)

    def check_all_journalled(self, log):
        last = self._journalled[log.run]
        self.require(
            7, last == log.last and not log.kept, f"{last} of {log.last} events of {log.run} are on disk"
        )


def _times(line):
    return int(folded[1]) if (folded := re.search(r"(\d+) times since", line)) else 1


def _tells_of(text, death):
    """By its killer, if any. A line for several deaths, and the list of those cut, have only her name."""
    killer = json.loads(death.data).get("by")
    for line in text.splitlines():
        if death.name in line.partition("Those who died")[2]:
            return True
        named = re.search(rf"{re.escape(death.name)}( \([^)]*\))? died", line)  # Perhaps with her owner.
        if named and (not killer or f"{killer} " in line or " times since " in line):
            return True
    return False
