"""Keeps a bot's pairings and bindings from 0.3.0 with the maids that they stood for.

That release knew no worlds, so its maids may be from several saves, and all are stored in the first world.
When another save turns out to have some of them, what their owner had before the upgrade holds there too.
"""

from collections.abc import Collection

from attrs import evolve, frozen

from bridge.access.bindings import Bindings
from bridge.access.pairings import Pairings
from bridge.base.events import Events, MaidsMoved
from bridge.base.store.records import Records
from bridge.maids.caller import SOCKET, Caller
from bridge.maids.directory import Directory


@frozen
class OldOwner:
    worlds: frozenset[str] = frozenset()  # Those that his maids have moved to, out of a first world.
    chats: frozenset[str] = frozenset()  # Stored keys of those that were bound to him.
    accounts: frozenset[tuple[str, str]] = frozenset()  # Those that were paired as him, with their prefixes.


class OldWorlds:
    def __init__(
        self, records: Records, bindings: Bindings, pairings: Pairings, directory: Directory, events: Events
    ) -> None:
        self._bindings, self._pairings, self._directory = bindings, pairings, directory
        self._owners = records.shelf("old_owners", OldOwner)
        # The store's migration fills it with the chats that were bound to an owner.
        self._chats = records.shelf("old_chats", bool)
        events.listen(MaidsMoved, self._follow)

    def of(self, caller: Caller, owner: str) -> frozenset[str]:
        """The worlds that his stored maids are in by now or, if he has none, that anybody's may be in."""
        mirrors = [link.mirror for link in self._directory.links(caller)]
        firsts = {mirror.server for mirror in mirrors}
        his = {world for mirror in mirrors for world in mirror.worlds_with(("", owner))}
        anybodys = firsts.union(*(each.worlds for each in self._owners.values()))
        return frozenset(
            his & (firsts | self._old(owner).worlds)
            or (mirror.worlds.last_of(anybodys) for mirror in mirrors)
        )

    def note_pairing(self, prefix: str, account: str, owner: str, chats: Collection[str]) -> None:
        old = self._old(owner)
        self._owners[owner] = evolve(
            old, chats=old.chats | {*chats}, accounts=old.accounts | {(prefix, account)}
        )

    async def limit_bindings(self, caller: Caller) -> None:
        """A plugin's chats were bound by chat commands, so they get no world whose maids they never saw."""
        chats = [each for each in self._chats if self._pairings.prefix_of(each) == caller.chat_prefix]
        async with self._bindings.changing:
            for binding in [each for chat in chats for each in self._bindings.of_chat(chat).values()]:
                if not binding.server and binding.worlds is None:
                    self._bindings.amend(evolve(binding, worlds=self.of(caller, binding.uuid)))
                    old = self._old(binding.uuid)
                    self._owners[binding.uuid] = evolve(old, chats=old.chats | {binding.chat})
        for chat in chats:
            self._chats.pop(chat, None)

    def _old(self, owner: str) -> OldOwner:
        return self._owners.get(owner, OldOwner())

    def _follow(self, move: MaidsMoved) -> None:
        """At once, since her first news may be her death, or a line that wants an answer."""
        for owner in move.owners:
            old = self._old(owner)
            if move.before == move.server or move.before in old.worlds:
                self._owners[owner] = evolve(old, worlds=old.worlds | {move.world})
        [link] = self._directory.links(SOCKET, move.server)

        def is_left(owner: str) -> bool:
            """A chat sees one world of a server, so one without his maids must not hide those that he has."""
            return not move.is_whole and move.before not in link.mirror.worlds_with(("", owner))

        for binding in list(self._bindings.with_prefix("")):
            is_old = binding.uuid in move.owners and binding.chat in self._old(binding.uuid).chats
            if binding.worlds and move.before in binding.worlds and (is_old or move.is_whole):
                kept = binding.worlds - {move.before} if is_left(binding.uuid) else binding.worlds
                self._bindings.amend(evolve(binding, worlds=kept | {move.world}))
        taken = {(each.prefix, each.world, each.player) for each in self._pairings}
        for pairing in [each for each in self._pairings if each.world == move.before]:
            who = pairing.prefix, pairing.account
            is_old = pairing.player in move.owners and who in self._old(pairing.player).accounts
            if (is_old or move.is_whole) and (pairing.prefix, move.world, pairing.player) not in taken:
                self._pairings.amend([evolve(pairing, world=move.world)], [pairing] * is_left(pairing.player))
