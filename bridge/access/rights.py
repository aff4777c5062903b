"""Who may see and do what. `may` and `view` hold every rule, and docs/privacy.md says them for people.

A handler gets its maids from `maids` or from the chooser, and both give only what `view` has left of her.
"""

from collections.abc import Collection
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from attrs import evolve

from bridge.access.bindings import Binding
from bridge.access.chats import Chats, in_order_of_showing
from bridge.access.facts import PLACES, TALK, withheld_keys
from bridge.base.cache import cached_per_object
from bridge.base.errors import Forbidden
from bridge.base.text import inline
from bridge.game.schemas.game_words import CHECK_WORK
from bridge.maids.asker import Asker
from bridge.maids.directory import Directory, MaidRecord
from bridge.maids.players import Players
from protocol.messages import QUERY_CONTEXT, Catalog

GREETING = "greeting"


class Action(Enum):
    READ = auto()
    COMMAND = auto()
    SPEAK = auto()  # Say something that answers no line. For a program, her voice is enough.
    SHARE = auto()  # Let a chat see her places.


def action_for(tool: str) -> Action:
    """The right that a game's tool needs."""
    return Action.READ if tool in (QUERY_CONTEXT, CHECK_WORK) else Action.COMMAND


class Subject(NamedTuple):
    """A maid as an entry has her: with the owner that she had then."""

    server: str
    world: str
    id: str
    owner: str


class Rights:
    def __init__(self, directory: Directory, chats: Chats, players: Players) -> None:
        self._directory, self._chats, self._players = directory, chats, players
        self.configure(())

    def configure(self, shared_categories: Collection[str]) -> None:
        self._withheld = {
            classes: cached_per_object(partial(withheld_keys, classes=classes, also_shared=shared_categories))
            for classes in ((TALK,), (PLACES, TALK))
        }

    # Which maids.

    def maids(self, asker: Asker, server: str | None = None, owner: str | None = None) -> list[MaidRecord]:
        """Those in his reach, each under her newest UUID, as he may see them. `owner` is a UUID."""
        caller = asker.caller
        if asker.chat is None:
            return [self.view(asker, her) for her in self._directory.current(caller, server, owner)]
        found = [] if asker.item else self._chats.maids(caller, asker.chat, server)
        if asker.private:
            own = (her for uuid in asker.uuids for her in self._directory.current(caller, server, uuid))
            found += (her for her in own if asker.owns(her.world, her.owner))
            if (her := self.spoken_to(asker)) and server in (None, her.server):
                found.append(her)
            found = in_order_of_showing(found)
        return [self.view(asker, her) for her in found if owner in (None, her.owner)]

    def spoken_to(self, asker: Asker) -> MaidRecord | None:
        """The maid of the line or the greeting that is being answered."""
        item = asker.item
        her = item and self._directory.find(asker.caller, item.server, item.maid, newest=True)
        return self.view(asker, her) if her else None

    def reaches(self, asker: Asker, her: MaidRecord) -> bool:
        if asker.chat is None or _is_alone_with(asker, her) or self._bindings(asker, her):
            return True
        return asker.item is not None and (asker.item.server, asker.item.maid) == her.key

    def _bindings(self, asker: Asker, her: MaidRecord | Subject) -> list[Binding]:
        """A line from the game reaches only his own maids, whatever its conversation is bound to."""
        if asker.chat_key is None or asker.item:
            return []
        return self._chats.bindings_to(asker.chat_key, her.server, her.world, her.id, her.owner)

    # What he may do.

    def may(self, asker: Asker, action: Action, her: MaidRecord) -> bool:
        if not self.reaches(asker, her) or (action != Action.READ and not asker.caller.control):
            return False
        is_owner = asker.owns(her.world, her.owner)
        match action:
            case Action.READ:
                return True
            case Action.SHARE:
                return is_owner or asker.is_operator
            case Action.SPEAK if asker.chat_key is not None and not (asker.by_model or asker.account):
                has_voice = self._chats.voice_of(her.server, her.id, her.owner) == asker.chat_key
                return has_voice or self.may(asker, Action.COMMAND, her)
        if asker.item and asker.item.kind == GREETING:  # Nobody has asked for anything.
            return False
        return is_owner or (asker.chat is None and not asker.is_somebody) or self._has_control(asker, her)

    def _has_control(self, asker: Asker, her: MaidRecord) -> bool:
        return any(each.access == "control" for each in self._bindings(asker, her))

    def can_be_steered(self, asker: Asker, her: MaidRecord) -> bool:
        """Whether a model uses her owner's rights where it also reads what other people wrote."""
        is_in_group = asker.by_model and asker.chat is not None and not asker.private
        return is_in_group and not self._has_control(asker, her)

    def need(self, asker: Asker, action: Action, her: MaidRecord) -> None:
        """As `may`, but it raises with the reason."""
        if self.may(asker, action, her):
            return
        if action != Action.READ:
            asker.caller.need_control()
        name = inline(her.maid.name, 60)
        if not self.reaches(asker, her):
            raise Forbidden(f"this chat is not bound to {name}", reason="not_bound")
        owner = f"; that is {self._players.label(her.maid)}" if her.owner else "; she has none"
        if action == Action.SHARE:
            raise Forbidden(f"only her owner may share the places of {name}{owner}", reason="not_owner")
        scope = "" if asker.chat is None or asker.item else "this chat has read access only, so "
        if any(each.lapsed for each in self._bindings(asker, her)):
            scope = "this chat's rights lapsed when she got another owner, so "
        raise Forbidden(f"{scope}only her owner may command {name}{owner}", reason="not_owner")

    # What he may see.

    def sees_places(self, asker: Asker, her: MaidRecord | Subject) -> bool:
        """A request with no chat comes through a token or the socket, which the admin gave."""
        if asker.chat is None or _is_alone_with(asker, her):
            return True
        return any(each.shares_places_of(her.owner) for each in self._bindings(asker, her))

    def view(self, asker: Asker, her: MaidRecord) -> MaidRecord:
        """Her record with only the values that he may see. `journal/history.py` does the same for entries."""
        if (asker.chat is None and not asker.by_model) or _is_alone_with(asker, her):
            return her
        catalog: Catalog = her.catalog
        withheld = self._withheld[(TALK,) if self.sees_places(asker, her) else (PLACES, TALK)](catalog)
        values = her.maid.values
        maid = her.maid.with_values(
            {key: values[key] for key in values if key in catalog.keys and key not in withheld}
        )
        return MaidRecord(
            her.link, her.id, maid, her.departure and evolve(her.departure, maid=maid), withheld
        )


def gets_talk(asker: Asker, her: Subject, voice: str, *, as_entry: bool) -> bool:
    """`voice` is the chat that answered for her then. It only reads its arguments, so any thread may ask."""
    if _is_alone_with(asker, her):
        return True
    is_delivery = as_entry and not (asker.by_model or asker.is_somebody)
    return is_delivery and voice.startswith(asker.caller.chat_prefix) and asker.chat_key in (None, voice)


def _is_alone_with(asker: Asker, her: MaidRecord | Subject) -> bool:
    """Her owner, in private, gets everything."""
    return asker.private and asker.owns(her.world, her.owner)
