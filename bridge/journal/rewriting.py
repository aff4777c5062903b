"""Decides when the store's file is rewritten, to shrink it or to rid it of scraps of what was forgotten.

That cannot be done in slices, and no line from a game is recorded meanwhile. So a large file waits until no
game is connected, or for the daemon's next start.
"""

import logging
from collections.abc import Callable

from bridge.base.errors import StoreError
from bridge.base.store import numbers
from bridge.base.store.database import Database

log = logging.getLogger(__name__)

QUICK_BYTES = 16 * 1024 * 1024


class Rewriter:
    def __init__(self, database: Database, has_game: Callable[[], bool]) -> None:
        self._database, self._has_game = database, has_game
        self.may_hold_scraps = True  # Of what an earlier run has deleted.

    async def scrub(self) -> None:
        """Asking again and again does not cause a rewrite each time."""
        if self.may_hold_scraps:
            await self._note_scraps(True)
            self.may_hold_scraps = False
        await self._rewrite_if_due()

    async def catch_up(self) -> None:
        """It takes room for a copy, and nothing depends on it."""
        try:
            await self._rewrite_if_due()
            if await self._is_harmless():
                await self._database.shrink()
        except StoreError as error:
            log.warning("cannot rewrite the store's file: %s", error)

    async def _rewrite_if_due(self) -> None:
        if (
            await self._database.read(lambda db: numbers.get(db, numbers.HAS_SCRAPS))
            and await self._is_harmless()
        ):
            await self._database.rewrite()
            await self._note_scraps(False)

    async def _note_scraps(self, has_scraps: bool) -> None:
        await self._database.write(lambda db: numbers.put(db, numbers.HAS_SCRAPS, has_scraps))

    async def _is_harmless(self) -> bool:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        size: int = await self._database.read(lambda db: db.execute(query).fetchone()[0])
        return size <= QUICK_BYTES or not self._has_game()
