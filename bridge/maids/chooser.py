"""Which maid is meant. Every front door comes here; docs/api/chats.md states the rules."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple, Protocol

from bridge.base.errors import Ambiguous, Forbidden, NotFound
from bridge.base.methods import CallResult
from bridge.base.text import inline, is_part, name_key
from bridge.game.link.link import Link
from bridge.maids.asker import Asker
from bridge.maids.caller import Caller
from bridge.maids.directory import Directory, MaidRecord, record
from bridge.maids.players import Players
from protocol.codes import Code

MAX_CANDIDATES = 20
COMMAND_ID_LENGTH = 8  # Fewer characters of an id could be a word that was meant as a name.
TAG = "~"  # A name, this mark and the start of an id tell namesakes apart.
MIN_TAG_LENGTH = 4


def best_of(fits: list[MaidRecord]) -> list[MaidRecord]:
    """Among several that fit equally, the only present one wins, or else the only living one.

    A game that was closed leaves its maids present, so those of a game that is connected go before them.
    """
    present = [her for her in fits if not her.departure]
    connected = [her for her in present if her.link.mirror.connected]
    living = [her for her in fits if not her.is_dead]
    return next((fewer for fewer in (connected, present, living) if len(fewer) == 1), fits)


def by_id(caller: Caller, links: Sequence[Link], name: str) -> list[MaidRecord]:
    """A whole id, alone or as the tag of a name. An old one whose record is gone means her newest."""

    def having(id: str) -> list[MaidRecord]:
        found = [her for link in links if (her := record(caller, link, id))]
        return found or [
            her for link in links if (her := record(caller, link, link.mirror.lineage.newest(id)))
        ]

    return having(name) or having(name.rpartition(TAG)[2].strip().lower())


def _called(link: Link, key: str) -> dict[str, None]:
    """The UUIDs of those who have a name or an alias with this key."""
    index, lineage = link.mirror.index, link.mirror.lineage
    return dict.fromkeys(
        chain(index.by_name.get(key, ()), index.by_alias.get(key, ()), lineage.once_called(key))
    )


def namesakes(caller: Caller, links: Sequence[Link], key: str) -> list[MaidRecord]:
    named = (record(caller, link, id) for link in links for id in _called(link, key))
    return [her for her in named if her and not her.is_replaced]


def _fitting(maids: list[MaidRecord], fits: Callable[[str], bool]) -> list[MaidRecord]:
    """One step of the search. Names go before aliases."""
    return [her for her in maids if fits(her.maid.name)] or [
        her for her in maids if any(map(fits, her.aliases))
    ]


def by_whole_name(name: str, maids: list[MaidRecord]) -> list[MaidRecord]:
    key = name_key(name)
    return _fitting(maids, name.__eq__) or _fitting(maids, cache(lambda whole: name_key(whole) == key))


def by_tag(caller: Caller, links: Sequence[Link], name: str) -> list[MaidRecord]:
    stem, _, tag = name.rpartition(TAG)
    if not stem or len(tag := tag.strip().lower()) < MIN_TAG_LENGTH:
        return []
    tagged = (
        (link, link.mirror.lineage.newest(id))  # A tag from before a revival still finds her.
        for link in links
        for id in _called(link, name_key(stem))
        if id.lower().startswith(tag)
    )
    return [her for link, id in dict.fromkeys(tagged) if (her := record(caller, link, id))]


def _by_name_among(name: str, maids: Iterable[MaidRecord]) -> list[MaidRecord]:
    if not (key := name_key(name)):
        return []
    among = list(maids)
    return by_whole_name(name, among) or _fitting(among, cache(lambda whole: is_part(key, name_key(whole))))


def could_mean(name: str, her: MaidRecord) -> bool:
    """Whether this could be her name or id in any form, whoever else it may fit."""
    stem = name.rpartition("/")[2].partition(TAG)[0].strip()
    return her.id.lower().startswith(stem.lower()) or bool(_by_name_among(stem, [her]))


def _by_name(caller: Caller, links: Sequence[Link], name: str) -> list[MaidRecord]:
    """The indexes only narrow the field."""
    key = name_key(name)
    if found := _by_name_among(name, namesakes(caller, links, key)):
        return found
    wholes = dict.fromkeys(
        whole
        for link in links
        for whole in chain(
            link.mirror.index.by_name, link.mirror.index.by_alias, link.mirror.lineage.former_name_keys()
        )
        if is_part(key, whole)
    )
    return _by_name_among(
        name, {her.key: her for whole in wholes for her in namesakes(caller, links, whole)}.values()
    )


def _by_start_of_id(caller: Caller, links: Sequence[Link], start: str) -> list[MaidRecord]:
    ids = (
        (link, id)
        for link in links
        for id in chain(link.mirror.maids, link.mirror.departed)
        if id.lower().startswith(start)
    )
    return [her for link, id in ids if (her := record(caller, link, id))]


class Choice(NamedTuple):
    her: MaidRecord
    among_several: bool = False  # Whether the same words fitted another maid too.


class Reach(Protocol):
    """What the chooser must know of the rights, which are built on this package."""

    def maids(self, asker: Asker, server: str | None = None) -> list[MaidRecord]: ...

    def reaches(self, asker: Asker, her: MaidRecord) -> bool: ...

    def spoken_to(self, asker: Asker) -> MaidRecord | None: ...

    def view(self, asker: Asker, her: MaidRecord) -> MaidRecord: ...


class Chooser:
    def __init__(self, directory: Directory, reach: Reach, players: Players) -> None:
        self._directory, self._reach, self._players = directory, reach, players

    def split(self, caller: Caller, name: str, server: str | None) -> tuple[list[Link], str]:
        """The servers to look on, and the name without a `<server>/` in front."""
        if server is None and "/" in name:
            prefix, _, rest = name.partition("/")
            if link := self._directory.link(caller, prefix):
                return [link], rest
        return self._directory.links(caller, server), name

    def pick(
        self,
        asker: Asker,
        name: str | None,
        server: str | None,
        owner: str | None,
        *,
        command: bool = False,
        beyond_chat: bool = False,
    ) -> Choice:
        """The one maid that a name means, or with no name the only one that can be meant.

        She comes as he may see her. With `beyond_chat`, his chat need not be bound to her.
        """
        seeker = asker._replace(chat=None) if beyond_chat and not asker.item else asker
        her, among_several = self._pick(seeker, name, server, owner, command)
        return Choice(self._reach.view(asker, her), among_several)

    def _pick(
        self, asker: Asker, name: str | None, server: str | None, owner: str | None, command: bool
    ) -> Choice:
        if owner is not None:  # Every record is looked up for a caller, so no other maid can be found now.
            uuid = self._players.owner_filter(asker.caller, owner)
            asker = asker._replace(caller=asker.caller.only_of(uuid))
        if not name:
            return self._default(asker, server, owner)
        links, bare = self.split(asker.caller, name, server)
        fits = self._find(asker, links, bare, COMMAND_ID_LENGTH if command else 1)
        if len(found := best_of(fits)) == 1:
            is_tagged = TAG in bare and by_tag(asker.caller, links, bare)
            return Choice(found[0], len(fits) > 1 and not (by_id(asker.caller, links, bare) or is_tagged))
        if found:
            raise self._error(asker, Ambiguous, f"'{inline(name)}' fits {len(found)} maids", found)
        if asker.chat is not None and namesakes(asker.caller, links, name_key(bare)):
            raise _not_bound(name)
        known = "this chat's maids" if asker.chat is not None else "known maids"
        raise self._error(
            asker,
            NotFound,
            f"no maid{_of(owner)} is called '{inline(name)}'; {known}",
            self._candidates(asker, server),
        )

    def _find(self, asker: Asker, links: list[Link], name: str, shortest_id: int) -> list[MaidRecord]:
        caller = asker.caller

        def within_chat(maids: list[MaidRecord]) -> list[MaidRecord]:
            return [her for her in maids if self._reach.reaches(asker, her)]

        if found := by_id(caller, links, name) or (TAG in name and by_tag(caller, links, name)):
            if not (found := within_chat(found)):
                raise _not_bound(name)
            return found
        if asker.chat is None:
            own = (her for uuid in asker.uuids for her in self._directory.current(caller, owner=uuid))
            found = _by_name_among(name, (her for her in own if her.link in links))
            found = found or _by_name(caller, links, name)
        else:
            maids = [her for her in self._reach.maids(asker) if her.link in links]
            found = _by_name_among(name, (her for her in maids if asker.owns(her.world, her.owner)))
            found = found or _by_name_among(name, maids)
        if not found and len(start := name.strip().lower()) >= shortest_id:
            found = within_chat(_by_start_of_id(caller, links, start))
        return found

    def _default(self, asker: Asker, server: str | None, of: str | None) -> Choice:
        """The maid that is meant when none is named. She is one among several if another is alive."""
        if spoken_to := self._reach.spoken_to(asker):
            return Choice(spoken_to)
        everyone = list(self._candidates(asker, server))
        maids = [her for her in everyone if asker.owns(her.world, her.owner)] or everyone
        maids = [her for her in maids if not her.is_dead] or maids
        if len(maids) == 1:
            return Choice(maids[0], any(not her.is_dead and her is not maids[0] for her in everyone))
        if maids:
            raise self._error(asker, Ambiguous, "Say which maid, in the argument maid. It could be", maids)
        if asker.chat is None:
            raise NotFound(f"no maid{_of(of)} is known", candidates=[])
        if of is not None:
            raise NotFound(f"no maid{_of(of)} is in this chat", candidates=[])
        raise NotFound("this chat has no maid; bind it to a maid or an owner", candidates=[])

    def _candidates(self, asker: Asker, server: str | None) -> Iterator[MaidRecord]:
        if asker.chat is None:
            return self._directory.current(asker.caller, server)
        return iter(self._reach.maids(asker, server))

    def describe(self, her: MaidRecord) -> str:
        """Enough words to tell her from her namesakes."""
        owner = f"owner {self._players.label(her.maid)}" if her.owner else "no owner"
        return f"{inline(her.maid.name, 60)} ({owner}, {_state(her)}, {her.server}/{inline(her.id[:8])})"

    def result_for(self, choice: Choice, code: Code, text: str) -> CallResult:
        """An outcome, with whom it is about."""
        her = choice.her
        result = CallResult(code=code, text=text, id=her.id, name=her.maid.name, server=her.server)
        if choice.among_several:
            result["chosen"] = self.describe(her)
        return result

    def _error(
        self,
        asker: Asker,
        kind: Callable[..., Ambiguous | NotFound],
        problem: str,
        maids: Iterable[MaidRecord],
    ) -> Ambiguous | NotFound:
        if asker.is_somebody:  # A search beyond his chat may have found maids of worlds that he does not see.
            maids = (her for her in maids if asker.caller.sees_world(her.world))
        shown = list(islice(maids, MAX_CANDIDATES + 1))
        more = " and more" if len(shown) > MAX_CANDIDATES else ""
        lines, candidates = [], []
        for her in shown[:MAX_CANDIDATES]:
            lines.append(self.describe(her))
            candidates.append(
                {**her.summary(), "owner_name": self._players.owner_name(her.maid), "state": _state(her)}
            )
        return kind(f"{problem}: {', '.join(lines) or 'none'}{more}", candidates=candidates)


def _state(her: MaidRecord) -> str:
    return "dead" if her.is_dead else "away" if her.departure else "present"


def _of(owner: str | None) -> str:
    return "" if owner is None else f" of {inline(owner, 40)}'s"


def _not_bound(name: str) -> Forbidden:
    return Forbidden(f"this chat is not bound to '{inline(name, 60)}'", reason="not_bound")
