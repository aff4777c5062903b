"""Which maids each chat is about, and what the chat may do with them."""

from collections.abc import Iterator
from contextlib import suppress

import trio

from bridge.errors import Ambiguous, Forbidden, Invalid, NotFound
from bridge.methods.results import Access, BindingRow
from bridge.mirror.bound import Bound
from bridge.mirror.index import owner_of
from bridge.service.caller import SOCKET, Caller
from bridge.service.directory import Directory, MaidRecord
from bridge.service.keeper import Keeper
from bridge.service.players import Players
from bridge.store import bindings
from bridge.store.bindings import MAID, OWNER, Binding
from bridge.store.database import Database
from bridge.text import inline

MAX_IN_CHAT = 100
MAX_OF_CALLER = 10_000


class Chats:
    """`chat` is the caller's own name for it everywhere here; what is stored has the caller's prefix."""

    def __init__(self, database: Database, directory: Directory, players: Players, keeper: Keeper) -> None:
        self._database, self._directory, self._players, self._keeper = database, directory, players, keeper
        self._chats: dict[str, dict[tuple[str, str, str], Binding]] = {}
        self._writing = trio.StrictFIFOLock()
        self.bound = Bound()

    async def load(self) -> None:
        for binding in await bindings.load(self._database):
            self._chats.setdefault(binding.chat, {})[binding.subject] = binding
        self._publish()

    def maids(self, caller: Caller, chat: str) -> list[MaidRecord]:
        """In the order bound, but present maids first."""
        found = {
            (her.server, her.id): her
            for binding in self._of(caller, chat)
            for her in self._covered(caller, binding)
        }
        return sorted(found.values(), key=lambda her: -her.departure.left_at if her.departure else -1e99)

    def authorize(
        self, caller: Caller, her: MaidRecord, chat: str | None, player: str | None, acts: bool
    ) -> None:
        """Raise unless this chat and player may read her, or (`acts`) command her."""
        access = set()
        if chat is not None:
            subjects = ((MAID, her.server, her.id), (OWNER, "", owner_of(her.maid)))
            access = {binding.access for binding in self._of(caller, chat) if binding.subject in subjects}
            if not access:
                raise Forbidden(f"this chat is not bound to {inline(her.maid.name, 60)}")
        if not acts or "control" in access or (chat is None and player is None):
            return
        with suppress(NotFound, Ambiguous):  # A stranger is no owner.
            if player is not None and self._players.uuid(player) == owner_of(her.maid):
                return
        scope = "this chat has read access only, so " if chat is not None else ""
        raise Forbidden(f"{scope}only her owner may command {inline(her.maid.name, 60)}")

    async def bind(
        self,
        caller: Caller,
        chat: str,
        maid: str | None,
        owner: str | None,
        server: str | None,
        access: Access,
    ) -> None:
        if access == "control":
            caller.need_control()
        binding = Binding(
            caller.chat_prefix + chat, *await self._subject(caller, maid, owner, server), access
        )
        # Shielded, or the file and this table could end up different.
        async with self._writing:
            with trio.CancelScope(shield=True):
                self._check_room(caller, binding)
                covered = list(self._covered(caller, binding))
                for link in {her.link for her in covered}:
                    await self._keeper.save(link.mirror, [her.id for her in covered if her.link is link])
                await bindings.save(self._database, binding)
                self._chats.setdefault(binding.chat, {})[binding.subject] = binding
                self._publish()

    async def unbind(
        self, caller: Caller, chat: str, maid: str | None, owner: str | None, server: str | None
    ) -> None:
        own = list(self._shown(caller, self._of(caller, chat)))
        # By UUID first: she may have expired, and no longer resolve.
        found = [
            each
            for each in own
            if each.kind == MAID and maid in (each.target, f"{each.server}/{each.target}")
        ]
        if not found or owner is not None:
            subject = await self._subject(caller, maid, owner, server)
            found = [each for each in own if each.subject == subject]
        if not found:
            hint = " by herself (a binding to her owner is undone by owner)" if maid else ""
            raise NotFound(f"this chat is not bound to '{inline(maid or owner or '')}'{hint}")
        async with self._writing:
            with trio.CancelScope(shield=True):
                for binding in found:
                    await bindings.delete(self._database, binding)
                    self._chats.get(binding.chat, {}).pop(binding.subject, None)
                    if not self._chats.get(binding.chat, True):
                        del self._chats[binding.chat]
                self._publish()

    def describe(self, caller: Caller, chat: str | None) -> list[BindingRow]:
        rows = []
        for binding in self._shown(caller, self._all(caller) if chat is None else self._of(caller, chat)):
            covered = [her.summary() for her in self._covered(caller, binding)]
            key = binding.chat.removeprefix(caller.chat_prefix)
            row: BindingRow = {"chat": key, "access": binding.access, "name": None, "maids": covered}
            if binding.kind == MAID:
                row["maid"], row["server"] = binding.target, binding.server
                row["name"] = covered[0]["name"] if covered else None
            else:
                row["owner"], row["name"] = binding.target, self._players.name(binding.target)
            rows.append(row)
        return rows

    def _of(self, caller: Caller, chat: str) -> list[Binding]:
        return list(self._chats.get(caller.chat_prefix + chat, {}).values())

    def _all(self, caller: Caller) -> list[Binding]:
        own = (each for chat, each in self._chats.items() if chat.startswith(caller.chat_prefix))
        return [binding for each in own for binding in each.values()]

    def _shown(self, caller: Caller, candidates: list[Binding]) -> Iterator[Binding]:
        """The socket can bind a client's chat to a maid whom that client may not know of."""
        for binding in candidates:
            if binding.kind == OWNER:
                if caller.sees_owner(binding.target):
                    yield binding
            elif caller.sees_server(binding.server) and (
                caller.owners is None or any(self._covered(caller, binding))
            ):
                yield binding

    def _covered(self, caller: Caller, binding: Binding) -> Iterator[MaidRecord]:
        if binding.kind == MAID:
            return self._directory.visible(caller, binding.server, id=binding.target)
        return self._directory.visible(caller, owner=binding.target)

    async def _subject(
        self, caller: Caller, maid: str | None, owner: str | None, server: str | None
    ) -> tuple[str, str, str]:
        if maid is not None and owner is None:
            her = self._directory.resolve(caller, maid, server)
            return MAID, her.server, her.id
        if owner is None or maid is not None:
            raise Invalid("give either maid or owner")
        await self._players.refresh()
        try:
            if caller.sees_owner(uuid := self._players.uuid(owner)):
                return OWNER, "", uuid
        except (NotFound, Ambiguous):
            if caller.owners is None:
                raise
        raise Forbidden(f"the client {caller.name} may not see the maids of '{inline(owner)}'")

    def _check_room(self, caller: Caller, binding: Binding) -> None:
        chat = self._chats.get(binding.chat, {})
        if binding.subject in chat:
            return
        if len(chat) >= MAX_IN_CHAT:
            raise Invalid(f"a chat has {MAX_IN_CHAT} bindings at most; bind an owner instead")
        if len(self._all(caller)) >= MAX_OF_CALLER:
            raise Invalid(f"there are {MAX_OF_CALLER} bindings already; unbind some")

    def _publish(self) -> None:
        self.bound.targets.clear()
        for binding in self._all(SOCKET):
            self.bound.count((binding.server, binding.target), False, 1)
