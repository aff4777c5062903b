"""The news that a chat gets with its next turn: the journal since its bookmark.

A bookmark moves only when a turn has carried the news, and is saved a little later. So a failure can repeat
news, but not lose any.
"""

import logging
from collections.abc import Callable
from typing import NamedTuple

import trio
from attrs import evolve

from bridge.access.bindings import Bindings
from bridge.access.rights import Rights
from bridge.base.errors import StoreError
from bridge.base.store.database import Database
from bridge.journal import bookmark_table as bookmarks
from bridge.journal import kinds
from bridge.journal.bookmark_table import Bookmark, Key
from bridge.journal.entries import Row, Selection
from bridge.journal.history import History, Wanted
from bridge.journal.journal import Journal
from bridge.journal.kinds import COMMAND, MISSED, ROUTINE
from bridge.maids.asker import Asker
from bridge.maids.directory import Directory, MaidRecord

log = logging.getLogger(__name__)

MAX_CHARACTERS = 1200
TALK_LINES = 8  # A player's private chat is reminded of so many, from the last day.
TALK_WITHIN = 86400.0
MAX_TALK = 740  # Characters. With the news they fit one plugin's block.
MAX_ABOUT_ONE_MAID = 10_000  # Bookmarks of private turns and of those about one maid. A chat's own stays.
WAIT_FOR_DISK = 0.1
SAVE_EVERY = 5.0
# The kinds whose loss a turn tells of.
_NEWS = frozenset(kind.id for kind in kinds.TABLE.values() if kind.rank != ROUTINE)


class Report(NamedTuple):
    text: str = ""
    mark_told: Callable[[], None] = lambda: None  # Call it once a turn is sure to carry the text.


class News:
    def __init__(
        self,
        database: Database,
        journal: Journal,
        history: History,
        directory: Directory,
        bindings: Bindings,
        rights: Rights,
        now: Callable[[], float],
    ) -> None:
        self._database, self._journal, self._history = database, journal, history
        self._directory, self._bindings, self._rights, self._now = directory, bindings, rights, now
        self._of_chats: dict[Key, Bookmark] = {}
        self._about_one_maid: dict[Key, Bookmark] = {}  # The least lately used first.
        self._unsaved: dict[Key, Bookmark | None] = {}

    async def load(self) -> None:
        for key, bookmark in (await bookmarks.load(self._database)).items():
            if bookmark.id > self._journal.newest:  # The journal was put back, and gives those ids again.
                self._unsaved[key] = bookmark = bookmark._replace(id=self._journal.newest)
            self._table(key)[key] = bookmark
        for chat, _ in list(self._of_chats):
            if not self._bindings.of_chat(chat):
                self.drop_chat(chat)

    def _table(self, key: Key) -> dict[Key, Bookmark]:
        return self._about_one_maid if key[1] else self._of_chats

    def start_chat(self, chat: str) -> None:
        """A chat's news begins when it is first bound."""
        self._move((chat, ""), self._journal.newest)

    def drop_chat(self, chat: str) -> None:
        for key in [(chat, ""), *(key for key in self._about_one_maid if key[0] == chat)]:
            self._drop(key)

    async def report(self, asker: Asker, her: MaidRecord | None) -> Report:
        """`her` is the maid that the turn names."""
        history, journal, stored_chat = self._history, self._journal, asker.chat_key or ""
        of_chat = self._of_chats.get((stored_chat, ""))
        # A bound chat without a bookmark lost it in a crash, or is older than the journal.
        places = [of_chat.id if of_chat else 0]
        is_private = asker.private and bool(asker.identities)
        if her is None and is_private:  # It has a place of its own, so that it uses up no group's news.
            key, wanted = (stored_chat, f"@{asker.uuids[0]}"), Wanted()
            own = self._about_one_maid.get(key) or of_chat
            places = [own.id] if own else []
        elif her is None:
            if not self._bindings.of_chat(stored_chat):
                return Report()
            key, wanted = (stored_chat, ""), Wanted()
        else:
            key, wanted = self._key_for(stored_chat, *her.key), Wanted(maids=(her.key,), beyond_chat=True)
            own = self._about_one_maid.get(key)
            # The chat's turns pass over a maid who is not its own. But she may have been, so the first turn
            # about her starts at the chat's place: all before her bookmark counts as told.
            if not self._bindings.of_chat(stored_chat) or (own and not self._rights.reaches(asker, her)):
                places = []
            if own:
                places.append(own.id)
        after = max(places, default=journal.newest)

        def select() -> Selection:
            return evolve(history.selection(asker, wanted), without=kinds.of_talk() | {COMMAND})

        selection = select()
        if journal.has_unwritten(selection):
            await journal.flush(WAIT_FOR_DISK)
            selection = select()  # A maid may have got a new UUID meanwhile.
        page = await journal.overview(selection, after)
        rows = [row for row in page.rows if not self._told(stored_chat, row)]
        if lost := history.lost_before(page, _NEWS, after):
            rows = [lost, *rows]
        lines = rows and history.text(asker, rows, MAX_CHARACTERS, more=page.more_news, for_turn=True)
        talk = await self._latest_talk(asker) if is_private and not asker.item else ""

        def mark_told() -> None:
            if key[1] or self._bindings.of_chat(stored_chat):
                self._move(key, page.newest)
            if her:  # The turn has also covered those of her UUIDs that its entries were under.
                for id in dict.fromkeys([her.first_id, *(row.maid for row in rows if row.maid)]):
                    self._move((stored_chat, f"{her.server}/{id}"), page.newest)

        parts = [
            lines and f"Since this chat's last turn:\n{lines}",
            talk and f"His latest talk in the game:\n{talk}",
        ]
        return Report("\n".join(part for part in parts if part), mark_told)

    async def _latest_talk(self, asker: Asker) -> str:
        """It may have run in another conversation, and a turn's text is kept in none."""
        wanted = Wanted(kinds=kinds.of_talk(), since=self._now() - TALK_WITHIN)
        selection = evolve(self._history.selection(asker, wanted), without=frozenset({MISSED}))
        page = await self._journal.read(selection, 0, TALK_LINES, newest=True)
        return self._history.text(asker, page.rows, MAX_TALK, more=False, for_turn=True)

    def _key_for(self, chat: str, server: str, id: str) -> Key:
        keys = [(chat, f"{server}/{each}") for each in self._directory.family(server, id)]
        return next(
            (key for key in keys if key in self._about_one_maid),
            (chat, f"{server}/{self._directory.first_id(server, id)}"),
        )

    def _told(self, chat: str, row: Row) -> bool:
        """Whether a turn about that one maid has surely carried this entry.

        Her other UUIDs do not count, since it may not have been known at that turn that they were hers.
        """
        bookmark = self._about_one_maid.get((chat, f"{row.server}/{row.maid}"))
        return bookmark is not None and bookmark.id >= row.id

    def _move(self, key: Key, id: int) -> None:
        table = self._table(key)
        old = table.pop(key, None)
        table[key] = bookmark = Bookmark(max(id, old.id if old else 0), self._now())
        if old is None or old.id != bookmark.id:
            self._unsaved[key] = bookmark
        if len(self._about_one_maid) > MAX_ABOUT_ONE_MAID:
            self._drop(next(iter(self._about_one_maid)))

    def _drop(self, key: Key) -> None:
        self._table(key).pop(key, None)
        self._unsaved[key] = None

    async def run(self) -> None:
        while True:
            await trio.sleep(SAVE_EVERY)
            self._expire(self._journal.cutoff())
            await self.save()

    def _expire(self, before: float) -> None:
        for key in [key for key, bookmark in self._about_one_maid.items() if bookmark.time < before]:
            self._drop(key)

    async def save(self) -> None:
        changes, self._unsaved = self._unsaved, {}
        try:
            if changes:
                await bookmarks.save(self._database, changes)
                changes = {}
        except StoreError as error:
            log.warning("cannot save the chats' places in the journal, so news may be told twice: %s", error)
        finally:
            # Only what is still held is tried again, so a failing disk cannot make this grow.
            self._unsaved = {
                key: each for key, each in changes.items() if key in self._table(key)
            } | self._unsaved
