"""Turns what a request says of who is asking into an `Asker`, once, before its handler runs."""

from collections.abc import Callable
from typing import Any

from attrs import evolve

from bridge.access.chats import Chats
from bridge.access.pairings import Paired, Pairings
from bridge.base import methods
from bridge.base.errors import NotFound
from bridge.base.methods.declare import Method
from bridge.base.text import name_key
from bridge.maids.asker import Asker, Talk
from bridge.maids.caller import SOCKET, Caller
from bridge.maids.directory import Directory
from bridge.maids.players import Players


class Askers:
    def __init__(
        self,
        directory: Directory,
        players: Players,
        pairings: Pairings,
        chats: Chats,
        client_of: Callable[[str], Caller | None],
    ) -> None:
        """`client_of` gives the caller that a stored chat key belongs to."""
        self._directory, self._players, self._pairings = directory, players, pairings
        self._chats, self._client_of = chats, client_of
        self.find_item: Callable[[Caller, int], Talk | None] = lambda caller, id: None

    def of(self, caller: Caller, request: Method[Any]) -> Asker:
        chat = getattr(request, "chat", None)
        if not isinstance(request, methods.Asked):
            return self._in_his_worlds(Asker(caller, chat))
        if request.item is not None:
            return self._of_item(caller, chat, request.item, request.for_model)
        return self._of_person(
            caller, chat, request.player, request.account, bool(request.private), request.for_model
        )

    def of_chat(self, chat: str, account: str | None = None, private: bool = False) -> Asker:
        """For a post to the chat with this stored key."""
        caller = self._client_of(chat) or SOCKET
        return self._of_person(caller, chat.removeprefix(caller.chat_prefix), None, account, private, False)

    def _of_person(
        self,
        caller: Caller,
        chat: str | None,
        player: str | None,
        account: str | None,
        private: bool,
        by_model: bool,
    ) -> Asker:
        identities: frozenset[tuple[str | None, str]] = frozenset()
        paired: list[Paired] = []
        if player is not None:
            account = None  # `player` wins.
            if uuid := self._players.find(caller, player):
                identities = frozenset([(None, uuid)])
        elif account is not None and (paired := self._pairings.players_of(caller.chat_prefix, account)):
            identities = frozenset((each.world, each.player) for each in paired)
        asker = self._in_his_worlds(Asker(caller, chat, player, account, private, by_model, identities))
        if not paired:
            return asker
        here = _seen_by(asker, paired)[-1]
        return asker._replace(player=here.player_name or here.player)

    def _of_item(self, caller: Caller, chat: str | None, id: int, by_model: bool) -> Asker:
        """The game has said who he is, so it holds for that world alone."""
        item = self.find_item(caller, id)
        if not (item and (link := self._directory.link(caller, item.server))):
            raise NotFound("that line or greeting is over", reason="item_over")
        uuid = item.player.lower()
        name, identities = (
            self._players.name(uuid) or uuid,
            frozenset([(link.mirror.world_of(item.maid), uuid)]),
        )
        return self._in_his_worlds(
            Asker(caller, chat or f"game:{uuid}", name, None, True, by_model, identities, item)
        )

    def _in_his_worlds(self, asker: Asker) -> Asker:
        if (worlds := self._chats.worlds_of(asker)) == asker.caller.worlds:
            return asker
        return asker._replace(caller=evolve(asker.caller, worlds=worlds))

    def players_of(self, asker: Asker, account: str) -> list[str]:
        """The UUIDs that another account stands for in his chat."""
        paired = self._pairings.players_of(asker.caller.chat_prefix, account)
        return list(dict.fromkeys(each.player for each in _seen_by(asker, paired)))

    def members(self, asker: Asker) -> dict[str, str]:
        """The UUIDs of a chat's paired members, by nickname. A player's name wins over a nickname."""
        if asker.chat_key is None:
            return {}
        return {
            nickname: players[-1]
            for nickname, account in self._pairings.by_nickname(asker.chat_key).items()
            if (players := self.players_of(asker, account))
            and self._players.find(asker.caller, nickname) is None
        }

    def owner_to_read(self, asker: Asker, owner: str | None) -> str | None:
        """A read also takes a nickname for `owner`. A command does not, since anybody can choose any."""
        if owner is None:
            return None
        by_key = {name_key(nickname): uuid for nickname, uuid in self.members(asker).items()}
        return by_key.get(name_key(owner.lstrip("@＠")), owner)


def _seen_by(asker: Asker, paired: list[Paired]) -> list[Paired]:
    """Somebody may play under another name in a world that this chat does not see."""
    return [each for each in paired if asker.caller.sees_world(each.world)] or paired
