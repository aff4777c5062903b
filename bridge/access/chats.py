"""What the bindings mean: which maids a chat is about, and who has their voice."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from bridge.access.bindings import Binding, Bindings
from bridge.base.errors import Forbidden, MaidlinkError, NotFound
from bridge.base.text import inline
from bridge.game.mirror.targets import Target
from bridge.maids.asker import Asker
from bridge.maids.caller import SOCKET, Caller
from bridge.maids.directory import Directory, MaidRecord


class Chats:
    """A `chat` that comes with a caller is that caller's own name for it, without the prefix."""

    def __init__(
        self,
        bindings: Bindings,
        directory: Directory,
        client_of: Callable[[str], Caller | None],
    ) -> None:
        """`client_of` gives the caller that a stored chat key belongs to."""
        self._bindings, self._directory = bindings, directory
        self._client_of = client_of

    def covered(
        self, caller: Caller, target: Target, worlds: frozenset[str] | None = None
    ) -> list[MaidRecord]:
        """The maids that a binding stands for now. One to a maid follows her through her revivals."""
        server, uuid = target
        if not server:
            his = self._directory.current(caller, owner=uuid)
            return [her for her in his if worlds is None or her.world in worlds]
        her = self._directory.find(caller, server, uuid, newest=True)
        return [her] if her else []

    def maids(self, caller: Caller, chat: str, server: str | None = None) -> list[MaidRecord]:
        """With all their values, so a handler takes them from `Rights.maids` instead."""
        links = self._directory.links(caller, server)
        bindings = self._bindings.of_chat(caller.chat_prefix + chat).values()
        covered = (her for each in bindings for her in self.covered(caller, each.target, each.worlds))
        return in_order_of_showing(her for her in covered if her.link in links)

    def worlds_of(self, asker: Asker) -> frozenset[str] | None:
        """The worlds that he may see: those of his chat's bindings, and in private his own. None is all."""
        if asker.chat_key is None:
            return None
        mirrors = [link.mirror for link in self._directory.links(SOCKET)]
        if sum(len(mirror.worlds) for mirror in mirrors) <= 1:
            return None
        worlds = {world for world, _ in asker.identities if asker.private}
        for binding in () if asker.item else self._bindings.of_chat(asker.chat_key).values():
            if binding.server:
                worlds.update(*(mirror.worlds_with(binding.target) for mirror in mirrors))
            else:
                worlds.update([None] if binding.worlds is None else binding.worlds)
        return None if None in worlds else frozenset(filter(None, worlds))

    def _targets(self, server: str, id: str, owner: str | None) -> list[Target]:
        """Every target through which a chat may be bound to her. Her owner's is the last."""
        return [*((server, each) for each in self._directory.family(server, id)), ("", (owner or "").lower())]

    def bindings_to(self, chat_key: str, server: str, world: str, id: str, owner: str) -> list[Binding]:
        own = self._bindings.of_chat(chat_key)
        found = (own[target] for target in self._targets(server, id, owner) if target in own)
        return [each.under(owner) for each in found if each.holds_in(world)]

    def targets_in_use(self, server: str, id: str, owner: str) -> tuple[Target, ...]:
        """Those through which some chat is bound to her. Many maids share the same ones."""
        return tuple(
            each for each in self._targets(server, id, owner) if each in self._bindings.bound.targets
        )

    def bound_to(self, caller: Caller, world: str, targets: tuple[Target, ...]) -> list[str]:
        """The caller's chats that are bound to any of these."""
        bindings = chain.from_iterable(map(self._bindings.to_target, targets))
        return _own_chats(caller, (each for each in bindings if each.holds_in(world)))

    def with_a_maid_on(self, caller: Caller, server: str, world: str) -> list[str]:
        link = self._directory.link(caller, server)
        here = (
            binding
            for binding in self._bindings.with_prefix(caller.chat_prefix)
            if link and binding.holds_in(world) and world in link.mirror.worlds_with(binding.target)
            if self.is_shown(caller, binding)
        )
        return _own_chats(caller, here)

    def with_a_voice(self, caller: Caller) -> list[str]:
        """The stored keys of the caller's chats that have asked for a voice."""
        bindings = self._bindings.with_prefix(caller.chat_prefix)
        return list(
            dict.fromkeys(each.chat for each in bindings if each.voice and self.is_shown(caller, each))
        )

    def is_shown(self, caller: Caller, binding: Binding) -> bool:
        """The socket can bind a client's chat to a maid whom that client may not know of."""
        if not binding.server:
            return caller.sees_owner(binding.uuid)
        return caller.sees_server(binding.server) and (
            caller.owners is None or bool(self.covered(caller, binding.target))
        )

    def voice_of(self, server: str, id: str, owner: str | None) -> str | None:
        """The stored key of the chat that answers for her. Its client must see her, and have control."""
        *to_her, to_owner = self._targets(server, id, owner)
        link = self._directory.link(SOCKET, server)
        world = link.mirror.world_of(id) if link else server
        for targets in (to_her, [to_owner]):
            voiced = (
                each
                for target in targets
                if target in self._bindings.bound.voices
                for each in self._bindings.to_target(target)
                if each.under(owner).voice and each.holds_in(world)
            )
            for binding in sorted(voiced, key=lambda each: each.voice, reverse=True):
                client = self._client_of(binding.chat)
                if client is None or (client.control and client.sees(server, owner)):
                    return binding.chat
        return None

    def voices_over(self, target: Target, covered: list[MaidRecord]) -> list[str | None]:
        """The chat that answers for each maid of a target, or that would if the target had one."""
        server, uuid = target
        if covered:
            return [self.voice_of(her.server, her.id, her.owner) for her in covered]
        if server:
            return [self.voice_of(server, uuid, None)]
        return [self.voice_of(link.config.name, "", uuid) for link in self._directory.links(SOCKET)]

    def explain(self, error: MaidlinkError, caller: Caller, chat: str | None) -> None:
        """If an unbound chat has a bound namesake in another caller's space, add that to its error."""
        prefix = caller.chat_prefix
        if not (chat and isinstance(error, Forbidden | NotFound)) or self._bindings.of_chat(prefix + chat):
            return
        if not prefix:
            keys = (each + chat for each in self._bindings.counts if each)
            meant = next((key for key in keys if self._bindings.of_chat(key) and self._client_of(key)), None)
            hint = meant and f"An HTTP client has a chat of that name, which here is called '{inline(meant)}'"
        elif not self._bindings.of_chat(chat):
            hint = None
        elif chat.startswith(prefix):
            hint = f"This client calls that chat '{inline(chat.removeprefix(prefix))}'"
        elif self._client_of(chat):
            hint = None  # Another client's chats are none of its business.
        else:
            hint = (
                "The chat of that name that was bound on the command line is another one; "
                f"there, this client's is called '{inline(prefix + chat)}'"
            )
        if hint:
            error.args = (f"{error}. {hint}",)


def in_order_of_showing(maids: Iterable[MaidRecord]) -> list[MaidRecord]:
    """Each once: the present ones in the order given, and then the departed, the latest first."""
    found = {her.key: her for her in maids}.values()
    departed = sorted((her for her in found if her.departure), key=_left_at, reverse=True)
    return [*(her for her in found if not her.departure), *departed]


def _left_at(her: MaidRecord) -> float:
    return her.departure.left_at if her.departure else 0


def _own_chats(caller: Caller, bindings: Iterator[Binding]) -> list[str]:
    prefix = caller.chat_prefix
    return list(dict.fromkeys(each.chat[len(prefix) :] for each in bindings if each.chat.startswith(prefix)))
