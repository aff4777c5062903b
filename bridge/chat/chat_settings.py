"""What each chat has chosen, and whose private chat it is. Chat keys are as stored, with their prefix."""

from collections.abc import Iterable
from typing import Any

from attrs import evolve, frozen

from bridge.access.bindings import prefix_of
from bridge.base.errors import Invalid
from bridge.base.methods import AlertMode
from bridge.base.store.records import Records
from bridge.journal.kinds import default_alerts
from bridge.maids.asker import Asker

MAX_CHATS = 10_000  # For each client.


@frozen
class ChatSetting:
    alerts: AlertMode = "unset"
    kinds: tuple[str, ...] = ()  # Empty is the default ones.
    alerts_by_pairing: bool = False  # Whether pairing switched them on, so that unpairing may undo it.
    greet: bool | None = None  # None until somebody has chosen.
    voice_off: bool = False  # An admin has said so, and pairing respects it.
    private_of: str | None = None  # The account whose private chat it is.

    @property
    def has_chosen_alerts(self) -> bool:
        return self.alerts in ("text", "agent")

    @property
    def alerted(self) -> tuple[str, ...]:
        """The kinds that it is told of. A private chat that has chosen nothing repeats no group."""
        of_work = default_alerts(private=True) if self.private_of else []
        if self.has_chosen_alerts:
            return self.kinds or (*default_alerts(private=False), *of_work)
        return tuple(of_work) if self.alerts == "unset" else ()


class ChatSettings:
    """A change is on disk a moment later. `records.save` waits for that."""

    def __init__(self, records: Records) -> None:
        self._chats = records.shelf("chats", ChatSetting)

    def of(self, chat: str) -> ChatSetting:
        return self._chats.get(chat, ChatSetting())

    def chats(self) -> Iterable[str]:
        return self._chats

    def change(self, chat: str, **changes: Any) -> ChatSetting:
        """The keywords are fields of `ChatSetting`. Changed alerts are not pairing's, unless it says so."""
        if changes.keys() & {"alerts", "kinds"}:
            changes.setdefault("alerts_by_pairing", False)
        if (setting := evolve(self.of(chat), **changes)) == ChatSetting():
            self._chats.pop(chat, None)
        elif self._has_room_for(chat):
            self._chats[chat] = setting
        else:
            raise Invalid(f"this client has settings for {MAX_CHATS} chats already")
        return setting

    def note_private(self, asker: Asker) -> None:
        """Learn whose private chat this is. His talk in the game is private too, but has no account."""
        if asker.account and (chat := asker.chat_key) and self._has_room_for(chat):
            self.change(chat, private_of=asker.account if asker.private else None)

    def private_chat(self, prefix: str, account: str) -> str | None:
        """There is none until he has written there."""
        own = (
            chat
            for chat, each in self._chats.items()
            if each.private_of == account and chat.startswith(prefix)
        )
        return next(own, None)

    def _has_room_for(self, chat: str) -> bool:
        if chat in self._chats or len(self._chats) < MAX_CHATS:
            return True
        return sum(prefix_of(each) == prefix_of(chat) for each in self._chats) < MAX_CHATS
