"""One stream of a bot's outbox. Lines go first, and posts one at a time, so that no post holds a line up."""

from collections.abc import Sequence
from contextlib import suppress

import trio
from attrs import define

from bridge.base.errors import StoreError
from bridge.base.methods import OutboxItem, PostItem
from bridge.base.store.records import RETRY_AFTER, Records
from bridge.chat.alerts import Alerts
from bridge.chat.lines import Lines
from bridge.chat.outbox import MODEL_TELLS_WITHIN, ONE_ALERT_IN, Outbox, Post
from bridge.maids.asker import Talk

LINE_WAITS_FOR_DISK = 0.2  # After that it goes unsaved, and a crash could only make the model hear it twice.


@define(eq=False)
class OutboxFeed:
    _bot: str
    _run: str
    _outbox: Outbox
    _records: Records
    _alerts: Alerts
    _lines: Lines

    async def next(self) -> Sequence[OutboxItem]:
        """If it is cancelled, what it had taken is put back."""
        while True:
            await trio.lowlevel.checkpoint()
            items: Sequence[OutboxItem] = []
            if not self._outbox.serves(self._bot, self):
                await self._outbox.wait()
            elif talks := self._outbox.take_talks(self._bot, self._run):
                items = await self._hand_out_talks(talks)
            elif taken := self._outbox.take_post(self._bot, self._run):
                try:
                    items = await self._hand_out_post(*taken)
                except StoreError:  # `status` tells of it. A post that is not stored could be shown twice.
                    await trio.sleep(RETRY_AFTER)
            else:
                await self._outbox.wait()
            if items:
                return items

    async def _hand_out_talks(self, talks: dict[str, Talk]) -> Sequence[OutboxItem]:
        items = []
        try:
            for id, talk in talks.items():
                item = None
                with suppress(StoreError):
                    item = await self._lines.word(self._bot, id, talk)
                if item:
                    items.append(item)
                else:
                    await self._lines.end(id, "failed")
            with trio.move_on_after(LINE_WAITS_FOR_DISK):
                await self._records.try_to_save()
        except trio.Cancelled:
            self._outbox.put_talks_back(talks)
            raise
        return items

    async def _hand_out_post(self, id: str, post: Post) -> Sequence[PostItem]:
        try:
            if (item := await self._alerts.word(int(id), post)) is None:
                self._outbox.end_post(id)
                return []
            if post.entries:
                self._outbox.hold_alerts(post.chat, MODEL_TELLS_WITHIN if item["for_model"] else ONE_ALERT_IN)
            self._outbox.set_with_model(id, item["for_model"] is not None)
            await self._records.save()
        except (trio.Cancelled, StoreError):
            self._outbox.put_back(id)
            raise
        return [item]
