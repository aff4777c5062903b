"""The journal for one caller: what it asks for and may see, and the entries as it gets them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, partial

import trio
from attrs import frozen

from bridge.access.bindings import Bindings
from bridge.access.rights import Chats
from bridge.base.errors import StoreError
from bridge.base.methods.results import Entry
from bridge.base.text import name_key
from bridge.game.mirror.targets import Target
from bridge.journal.digest import Digest
from bridge.journal.entries import Group, Row, Selection
from bridge.journal.entry_table import Page
from bridge.journal.journal import Journal
from bridge.journal.kinds import COMMAND, LINK, MISSED, SAID
from bridge.journal.reader import highest_pruned
from bridge.journal.wording import entry_text, name_and_data
from bridge.journal.writer import RETRY_AFTER
from bridge.maids.caller import Caller
from bridge.maids.directory import Directory, record
from bridge.maids.players import Players
from protocol.messages import CHAT

TAIL_AT_ONCE = 100


@frozen
class Wanted:
    """What a reader asks for. It outlasts revivals and new bindings, unlike the `Selection` made from it."""

    chat: str | None = None
    maids: tuple[Target, ...] | None = None
    owner: str | None = None
    server: str | None = None
    kinds: frozenset[str] | None = None
    since: float | None = None


class History:
    def __init__(
        self,
        journal: Journal,
        directory: Directory,
        bindings: Bindings,
        chats: Chats,
        players: Players,
        now: Callable[[], float],
    ) -> None:
        self._journal = journal
        self._directory, self._bindings, self._chats, self._players = directory, bindings, chats, players
        self._now = now

    def selection(self, caller: Caller, wanted: Wanted) -> Selection:
        key = None if wanted.chat is None else caller.chat_prefix + wanted.chat
        targets: list[Iterable[Target]] = [] if wanted.maids is None else [wanted.maids]
        if wanted.owner is not None:
            targets.append([("", wanted.owner)])
        if key is not None:
            targets.append(self._bindings.of_chat(key))
        groups = tuple(self._group(caller, each) for each in targets)
        return Selection(
            caller.chat_prefix,
            caller.servers,
            caller.owners,
            key,
            wanted.server,
            groups,
            wanted.kinds,
            wanted.since,
        )

    def _group(self, caller: Caller, targets: Iterable[Target]) -> Group:
        owners = frozenset(uuid for server, uuid in targets if not server)
        first_id = self._directory.first_id
        maids = frozenset((server, first_id(server, uuid)) for server, uuid in targets if server)
        seen = [owner for owner in owners if caller.sees_owner(owner)]
        links = (
            link
            for link in self._directory.links(caller)
            if any(each in link.mirror.index.by_owner for each in seen)
        )
        return Group(
            maids,
            owners,
            frozenset({server for server, _ in maids} | {link.config.name for link in links}),
            first_id,
        )

    def tail(self, caller: Caller, wanted: Wanted, after: int | None) -> "Tail":
        return Tail(self._journal, self, caller, wanted, after)

    def lost_before(self, page: Page, selection: Selection, after: int, told: int = 0) -> Row | None:
        """The `missed` that a reader gets first, if entries after its place were pruned or never existed.

        Its id is one from which the reader can resume without losing any entry that is still there.
        """
        if after > page.newest:
            id, reason = page.newest, "unknown_id"
        elif (pruned := highest_pruned(page, selection)) > max(after, told):
            id, reason = min([pruned, *(row.id - 1 for row in page.rows[:1])]), "pruned"
        else:
            return None
        return Row(id, self._now(), "", "", "", "", MISSED, f'{{"reason":"{reason}"}}')

    def text(
        self,
        caller: Caller,
        rows: Sequence[Row],
        max_characters: int,
        *,
        more: bool,
        asked_for: Collection[str] = (),
        for_turn: bool = False,
    ) -> str:
        """A turn names the owners elsewhere, so there they only tell namesakes apart."""
        several_owners = not for_turn and len({row.owner for row in rows if row.maid}) > 1

        def owner_name(row: Row) -> str | None:
            shown = row.owner and (several_owners or has_namesake(row.server, row.maid, row.name, row.owner))
            return self._players.name(row.owner) if shown else None

        def is_here(row: Row) -> bool:
            link = self._directory.link(caller, row.server)
            her = link and record(caller, link, row.maid)
            return bool(her and not her.departure and her.owner == row.owner)

        has_namesake = cache(partial(self._has_namesake, caller))
        return Digest(
            now=self._now(),
            max_characters=max_characters,
            for_turn=for_turn,
            asked_for=asked_for,
            more=more,
            first_id=self._directory.first_id,
            owner_name=owner_name,
            is_here=is_here,
        ).text(rows)

    def _has_namesake(self, caller: Caller, server: str, uuid: str, name: str, owner: str) -> bool:
        """Whether the caller sees a maid of that name who has another owner."""
        if (link := self._directory.link(caller, server)) is None:
            return False
        first_id = self._directory.first_id(server, uuid)
        others = (record(caller, link, id) for id in link.mirror.index.by_name.get(name_key(name), ()))
        return any(her and her.owner != owner and her.first_id != first_id for her in others)

    def entries(self, caller: Caller, rows: Iterable[Row]) -> list[Entry]:
        # Thousands of chats may be bound to one owner, so each list is made once.
        bound_to = cache(partial(self._chats.bound_to, caller))
        with_a_maid_on = cache(partial(self._chats.with_a_maid_on, caller))
        entries: list[Entry] = []
        for row in rows:
            name, data = name_and_data(row)
            if row.kind == COMMAND and not caller.sees_chats_of(row.private):
                data = {key: value for key, value in data.items() if key not in ("chat", "player")}
            if row.kind in (CHAT, SAID):
                own = [row.private.removeprefix(caller.chat_prefix)] if row.private else []
            elif row.kind == MISSED:
                own = []
            elif row.kind == LINK:
                own = with_a_maid_on(row.server)
            else:
                own = bound_to(self._chats.targets_in_use(row.server, row.maid, row.owner))
            entries.append(
                {
                    "id": row.id,
                    "time": round(row.time, 3),
                    "server": row.server or None,
                    "maid": row.maid or None,
                    "first_id": self._directory.first_id(row.server, row.maid) or None,
                    "name": name if row.maid else None,
                    "owner": row.owner or None,
                    "owner_name": self._players.name(row.owner) if row.owner else None,
                    "kind": row.kind,
                    "data": data,
                    "text": entry_text(row.kind, name, row.server, data),
                    "chats": own,
                }
            )
        return entries


class Tail:
    """A reader's place in the journal. It holds no queue: one that falls behind is served from disk."""

    def __init__(
        self, journal: Journal, history: History, caller: Caller, wanted: Wanted, after: int | None
    ) -> None:
        self._journal, self._history, self._caller, self._wanted = journal, history, caller, wanted
        self._after = journal.newest if after is None else after
        self._told_pruned = 0

    @property
    def after(self) -> int:
        """The id after which the next entries lie."""
        return self._after

    async def next(self) -> Sequence[Entry]:
        """If it is cancelled, the place does not move past any entry that was not returned."""
        history, journal = self._history, self._journal
        while True:
            if self._after <= journal.newest:
                await journal.wait_for_entry(self._after)
            selection = history.selection(self._caller, self._wanted)
            try:
                page = await journal.read(selection, self._after, TAIL_AT_ONCE)
            except StoreError:  # `status` and the log tell of it. The reader only has to wait.
                await trio.sleep(RETRY_AFTER)
                continue
            rows = page.rows
            if lost := history.lost_before(page, selection, self._after, self._told_pruned):
                rows, self._told_pruned = [lost, *rows], highest_pruned(page, selection)
            self._after = page.rows[-1].id if page.more else page.newest
            if rows:
                return history.entries(self._caller, rows)
