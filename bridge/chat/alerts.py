"""Which chats are told of an entry unasked, and in what words."""

from collections.abc import Callable, Iterable, Sequence

from attrs import frozen

from bridge.access.askers import Askers
from bridge.access.bindings import Bindings
from bridge.access.pairings import Pairings
from bridge.base.methods import PostItem
from bridge.chat.bots import Bots
from bridge.chat.chat_settings import ChatSettings
from bridge.chat.entry_lines import fold
from bridge.chat.outbox import Outbox, Post
from bridge.journal.entries import Row
from bridge.journal.history import History, Wanted
from bridge.journal.journal import Journal
from bridge.journal.kinds import MISSED, with_endings
from bridge.maids.asker import Asker

MAX_LINES = 8
MAX_MENTIONS = 8

_HOW_TO_GET_PLACES = (
    "主人可以私聊发送 /maid.history 查看位置，或者在这里发送 /maid.share 开。",
    "For the place, her owner can send /maid.history in a private chat, or /maid.share on here.",
)
_FOR_MODEL = ("Minecraft 里的消息，请简短地告诉大家：\n{}", "News from Minecraft. Tell the chat briefly:\n{}")


@frozen
class Alerts:
    _bots: Bots
    _settings: ChatSettings
    _pairings: Pairings
    _journal: Journal
    _now: Callable[[], float]
    _outbox: Outbox
    _history: History
    _askers: Askers
    _bindings: Bindings

    def hear(self, rows: Sequence[Row], chats: Iterable[str] | None = None) -> None:
        """Put these entries into the next alert of every chat that wants them, or only of `chats`."""
        for chat in self._settings.chats() if chats is None else chats:
            for row in self._wanted(chat, rows):
                self._outbox.alert(chat, row.kind, row.id)

    async def word(self, id: int, post: Post) -> PostItem | None:
        """As the chat may see it now, so what it has lost the right to meanwhile is left out."""
        chat = post.chat.removeprefix(prefix := self._pairings.prefix_of(post.chat))
        item = PostItem(id=id, kind="post", chat=chat, text=post.text, mentions=[], for_model=None)
        if not post.entries:
            return item
        found = await self._journal.get_all([id for ids in post.entries.values() for id in ids])
        if not (rows := self._wanted(post.chat, found)):
            return None
        asker, setting = self._asker(post.chat), self._settings.of(post.chat)
        words = self._bots.words(prefix)
        cut = {kind: count for kind, count in post.cut.items() if any(row.kind == kind for row in rows)}
        entries = self._history.entries(asker, rows)
        text = fold(words, entries, self._now(), MAX_LINES, cut)
        if any(entry.get("held_back") for entry in entries):
            text += "\n" + words.say(_HOW_TO_GET_PLACES)
        owners = {} if asker.private else dict.fromkeys((row.owner, row.world) for row in rows if row.owner)
        accounts = dict.fromkeys(each for who in owners for each in self._pairings.accounts_of(prefix, *who))
        item["text"], item["mentions"] = text, list(accounts)[:MAX_MENTIONS]
        if setting.alerts == "agent" and not post.failures:  # Or each try would cost a call.
            item["for_model"] = words.say(_FOR_MODEL, text)
        return item

    def _asker(self, chat: str) -> Asker:
        account = self._settings.of(chat).private_of
        return self._askers.of_chat(chat, account, private=account is not None)

    def _wanted(self, chat: str, rows: Sequence[Row]) -> list[Row]:
        setting = self._settings.of(chat)
        kinds = {*with_endings(setting.alerted), *([MISSED] if setting.has_chosen_alerts else [])}
        if not (rows := [row for row in rows if row.kind in kinds]) or self._bots.of_chat(chat) is None:
            return []
        asker = self._asker(chat)
        if not (asker.identities or self._bindings.of_chat(chat)):  # Any selection matches a `missed`.
            return []
        return list(filter(self._history.selection(asker, Wanted()).matches, rows))
