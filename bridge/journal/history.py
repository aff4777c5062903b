"""The journal for one asker: what he asks for and may see, and the entries as he gets them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, partial

from attrs import frozen

from bridge.access.bindings import Bindings
from bridge.access.chats import Chats
from bridge.access.facts import PLACES
from bridge.access.rights import Rights, gets_talk
from bridge.base.jsontext import dumps, loads
from bridge.base.methods import Entry
from bridge.base.text import name_key
from bridge.game.mirror.targets import Target
from bridge.journal import kinds
from bridge.journal.digest import Digest
from bridge.journal.entries import Group, Row, Selection
from bridge.journal.journal import Journal
from bridge.journal.kinds import COMMAND, LINK, MISSED
from bridge.journal.searching import Page
from bridge.journal.wording import entry_text, name_and_data
from bridge.maids.asker import Asker
from bridge.maids.caller import Caller
from bridge.maids.directory import Directory, record
from bridge.maids.held_back import held_back_note
from bridge.maids.players import Players


@frozen
class Wanted:
    """What a reader asks for. It outlasts revivals and new bindings, unlike the `Selection` made from it."""

    maids: tuple[Target, ...] | None = None
    owner: str | None = None
    server: str | None = None
    kinds: frozenset[str] | None = None
    since: float | None = None
    beyond_chat: bool = False  # For a turn about one maid, to whom its chat need not be bound.


class History:
    def __init__(
        self,
        journal: Journal,
        directory: Directory,
        bindings: Bindings,
        chats: Chats,
        rights: Rights,
        players: Players,
        now: Callable[[], float],
    ) -> None:
        self._journal, self._rights = journal, rights
        self._directory, self._bindings, self._chats, self._players = directory, bindings, chats, players
        self._now = now

    def selection(self, asker: Asker, wanted: Wanted) -> Selection:
        caller, groups = asker.caller, []
        if wanted.maids is not None:
            groups.append(self._group(caller, dict.fromkeys(wanted.maids)))
        if wanted.owner is not None:
            groups.append(self._group(caller, {("", wanted.owner): None}))
        if asker.chat_key is not None and not wanted.beyond_chat:
            groups.append(self._group(caller, self._in_reach(asker, asker.chat_key)))
        return Selection(
            lambda row: gets_talk(asker, row.subject, row.private, as_entry=True),
            caller.servers,
            caller.owners,
            self._chats.worlds_of(asker),
            wanted.server,
            tuple(groups),
            wanted.kinds,
            wanted.since,
        )

    def _in_reach(self, asker: Asker, chat: str) -> dict[Target, frozenset[str] | None]:
        """As `Rights.maids`, but as targets, each with the worlds in which it holds."""
        bindings = () if asker.item else self._bindings.of_chat(chat).values()
        targets = {each.target: each.worlds for each in bindings}
        for world, uuid in asker.identities if asker.private else ():
            known = targets.get(("", uuid), frozenset())
            targets["", uuid] = None if world is None or known is None else known | {world}
        return targets

    def _group(self, caller: Caller, targets: Mapping[Target, frozenset[str] | None]) -> Group:
        owners = {uuid: worlds for (server, uuid), worlds in targets.items() if not server}
        first_id = self._directory.first_id
        maids = frozenset((server, first_id(server, uuid)) for server, uuid in targets if server)
        with_them = frozenset(
            world
            for link in self._directory.links(caller)
            for target, worlds in targets.items()
            if target[0] or caller.sees_owner(target[1])
            for world in link.mirror.worlds_with(target)
            if worlds is None or world in worlds
        )
        return Group(maids, owners, with_them, first_id)

    def tail(self, asker: Asker, wanted: Wanted, after: int | None) -> "Tail":
        return Tail(self._journal, self, asker, wanted, after)

    def _view(self, asker: Asker, rows: Iterable[Row], *, as_entries: bool) -> tuple[list[Row], set[int]]:
        """The rows with only what he may see of them, and the ids of those that have lost places."""
        viewed, without_places = [], set()
        sees_places = cache(partial(self._rights.sees_places, asker))
        for row in rows:
            kind = kinds.of(row.kind)
            if kind.is_talk and not gets_talk(asker, row.subject, row.private, as_entry=as_entries):
                continue
            if row.kind == COMMAND and not asker.caller.sees_chats_of(row.private):
                data = {key: each for key, each in loads(row.data).items() if key not in ("chat", "player")}
                row = row._replace(data=dumps(data))
            if not sees_places(row.subject) and kind.has_places(data := loads(row.data)):
                row = row._replace(data=dumps(kind.shared(data)))
                without_places.add(row.id)
            viewed.append(row)
        return viewed, without_places

    def lost_before(self, page: Page, asked: Collection[str] | None, after: int, told: int = 0) -> Row | None:
        """The `missed` that a reader gets first, if entries after its place were pruned or never existed.

        Its id is one from which the reader can resume without losing any entry that is still there.
        """
        if after > page.newest:
            id, reason = page.newest, "unknown_id"
        elif (pruned := _highest_pruned(page, asked)) > max(after, told):
            id, reason = min([pruned, *(row.id - 1 for row in page.rows[:1])]), "pruned"
        else:
            return None
        return Row(id, self._now(), "", "", "", "", MISSED, f'{{"reason":"{reason}"}}')

    def text(
        self,
        asker: Asker,
        rows: Sequence[Row],
        max_characters: int,
        *,
        more: bool,
        asked_for: Collection[str] = (),
        for_turn: bool = False,
    ) -> str:
        """A turn names the owners elsewhere, so there they only tell namesakes apart."""
        caller, (rows, without_places) = asker.caller, self._view(asker, rows, as_entries=False)
        note = f"\n- {held_back_note([PLACES])}" if without_places else ""
        several_owners = not for_turn and len({row.owner for row in rows if row.maid}) > 1

        def owner_name(row: Row) -> str | None:
            shown = row.owner and (several_owners or has_namesake(row.server, row.maid, row.name, row.owner))
            return self._players.name(row.owner) if shown else None

        def is_here(row: Row) -> bool:
            link = self._directory.link(caller, row.server)
            her = link and record(caller, link, row.maid)
            return bool(her and not her.departure and her.owner == row.owner)

        has_namesake = cache(partial(self._has_namesake, caller))
        text = Digest(
            now=self._now(),
            max_characters=max_characters - len(note),
            for_turn=for_turn,
            asked_for=asked_for,
            more=more,
            first_id=self._directory.first_id,
            owner_name=owner_name,
            is_here=is_here,
            held_back=lambda row: [PLACES] if row.id in without_places else [],
        ).text(rows)
        return text and text + note

    def _has_namesake(self, caller: Caller, server: str, uuid: str, name: str, owner: str) -> bool:
        """Whether the caller sees a maid of that name who has another owner."""
        if (link := self._directory.link(caller, server)) is None:
            return False
        first_id = self._directory.first_id(server, uuid)
        others = (record(caller, link, id) for id in link.mirror.index.by_name.get(name_key(name), ()))
        return any(her and her.owner != owner and her.first_id != first_id for her in others)

    def entries(self, asker: Asker, rows: Iterable[Row]) -> list[Entry]:
        caller, (rows, without_places) = asker.caller, self._view(asker, rows, as_entries=True)
        # Thousands of chats may be bound to one owner, so each list is made once.
        bound_to = cache(partial(self._chats.bound_to, caller))
        with_a_maid_on = cache(partial(self._chats.with_a_maid_on, caller))
        entries: list[Entry] = []
        for row in rows:
            name, data = name_and_data(row)
            held_back = [PLACES] if row.id in without_places else []
            if kinds.of(row.kind).is_talk:
                is_its_own = row.private and row.private.startswith(caller.chat_prefix)
                own = [row.private.removeprefix(caller.chat_prefix)] if is_its_own else []
            elif row.kind == MISSED:
                own = []
            elif row.kind == LINK:
                own = with_a_maid_on(row.server, row.world)
            else:
                own = bound_to(row.world, self._chats.targets_in_use(row.server, row.maid, row.owner))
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
                    "text": entry_text(row.kind, name, row.server, data, held_back=held_back),
                    "chats": own,
                }
            )
            if held_back:
                entries[-1]["held_back"] = held_back
        return entries


class Tail:
    """A reader's place in the journal. It holds no queue: one that falls behind is served from disk."""

    def __init__(
        self, journal: Journal, history: History, asker: Asker, wanted: Wanted, after: int | None
    ) -> None:
        self._journal, self._history, self._asker, self._wanted = journal, history, asker, wanted
        self._after = journal.newest if after is None else after
        self._told_pruned = 0

    @property
    def after(self) -> int:
        """The id after which the next entries lie."""
        return self._after

    async def next(self) -> Sequence[Entry]:
        """If it is cancelled, the place does not move past any entry that was not returned."""
        history, select = self._history, partial(self._history.selection, self._asker, self._wanted)
        while True:
            page = await self._journal.follow(select, self._after)
            rows, asked = page.rows, self._wanted.kinds
            if lost := history.lost_before(page, asked, self._after, self._told_pruned):
                rows, self._told_pruned = [lost, *rows], _highest_pruned(page, asked)
            self._after = page.end
            if rows:
                return history.entries(self._asker, rows)


def _highest_pruned(page: Page, asked: Collection[str] | None) -> int:
    """The highest id that has been pruned, of the kinds that a reader asks for. All get `missed`."""
    if asked is None:
        return max(page.pruned.values(), default=0)
    return max(page.pruned.get(kinds.of(kind).id, 0) for kind in (MISSED, *asked))
