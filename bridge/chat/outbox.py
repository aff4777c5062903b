"""What waits for the bots: posts for their chats, and lines and greetings for their models.

An item is stored as handed out before its bot gets it, and only the bot's word that it has failed, or never
came, brings it back, or the end of a bot whose model still had it. So nothing is shown twice, whoever
crashes. A post that comes back gets a new id, which makes a repeated report harmless. Ids are random, so that
a restored backup uses none again.
"""

import logging
import secrets
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager

import trio
from attrs import evolve, frozen

from bridge.base.store.records import Records, Shelf
from bridge.base.text import cut, inline
from bridge.chat.bots import Bots
from bridge.chat.speech_text import MAX_POST
from bridge.maids.asker import Talk
from bridge.maids.caller import Caller

log = logging.getLogger(__name__)

GATHER_FOR = 2.0
ONE_ALERT_IN = 30.0
MODEL_TELLS_WITHIN = 150.0
RETRY_AFTER = (30.0, 30.0, 60.0, 120.0, 300.0)
GIVE_UP_AFTER = 24 * 3600.0
MAX_ENTRIES_OF_A_KIND = 100  # In one alert. Older ones are only counted.
MAX_POSTS_IN_CHAT = 50  # Of notices that wait, and again of posts that are not reported. The oldest go.
MAX_POSTS = 5000  # Likewise, in all chats.
MAX_TALKS = 100  # For each bot. It is fewer than the requests that a client may have in progress.


@frozen
class Post:
    """A notice has its `text`. An alert has the ids of its `entries`, by kind, and is worded on delivery."""

    chat: str
    text: str = ""
    entries: Mapping[str, tuple[int, ...]] = {}
    cut: Mapping[str, int] = {}  # How many older entries of each kind had no room.
    due: float = 0.0
    made: float = 0.0  # It is tried for a day from then. A new entry, or the first try, renews an alert.
    failures: int = 0
    run: str = ""  # Of the bot, when it was last handed out.
    is_with_model: bool = False  # It is being retold, and its bot must ask `retold` before it shows anything.

    def is_due(self, now: float) -> bool:
        """A clock that has been set back holds nothing up for long."""
        return not 0 < self.due - now <= RETRY_AFTER[-1]

    def with_entries(self, entries: Mapping[str, tuple[int, ...]], cut: Mapping[str, int]) -> "Post":
        kept, counts = dict(self.entries), Counter(self.cut) + Counter(cut)
        for kind, ids in entries.items():
            ordered = sorted({*kept.get(kind, ()), *ids})
            kept[kind] = tuple(ordered[-MAX_ENTRIES_OF_A_KIND:])
            counts[kind] += len(ordered) - len(kept[kind])
        return evolve(self, entries=kept, cut=dict(+counts))


class Outbox:
    """Chat keys are as stored, with their client's prefix."""

    def __init__(self, records: Records, bots: Bots, now: Callable[[], float]) -> None:
        self._bots, self._now = bots, now
        # By chat. One with no entries only says when the chat may get its next alert.
        self._alerts = records.shelf("alerts", Post)
        # By id.
        self._notices = records.shelf("notices", Post)
        self._handed_out = records.shelf("handed_out", Post)
        self.talks = records.shelf("talks", Talk)
        self.followers: dict[str, list[object]] = {}  # Each bot's open streams, the oldest first.
        self._is_closed = False
        self._waiters = trio.lowlevel.ParkingLot()

    # Putting in.

    def post(self, chat: str, text: str) -> None:
        """Queue a ready notice. A chat that no bot serves gets none."""
        if text and self._bots.of_chat(chat) is not None:
            _add(self._notices, Post(chat, cut(text, MAX_POST), made=self._now()))
            self.wake()

    def alert(self, chat: str, kind: str, entry: int) -> None:
        now = self._now()
        post = self._alerts.get(chat, Post(chat))
        if not post.entries:
            post = evolve(post, due=max(now + GATHER_FOR, 0 if post.is_due(now) else post.due))
        self._alerts[chat] = evolve(post, made=now).with_entries({kind: (entry,)}, {})
        self.wake()

    def count_waiting(self, bot: str) -> int:
        return sum(self._bots.of_chat(post.chat) == bot for _, post in self._waiting())

    def has_too_many_talks(self, bot: str) -> bool:
        talks = (each for each in self.talks.values() if each.seconds_left(self._now()) > 0)
        return sum(self._bots.of_chat(each.chat) == bot for each in talks) >= MAX_TALKS

    def add_talk(self, talk: Talk) -> None:
        self.talks[_new_id()] = talk
        self.wake()

    def wake(self) -> None:
        self._waiters.unpark_all()

    async def wait(self) -> None:
        """Until something has been put in, or the next post may be due."""
        now = self._now()
        waits = (each.due - now for _, each in self._waiting() if not each.is_due(now))
        with trio.move_on_after(min(waits, default=ONE_ALERT_IN)):
            await self._waiters.park()

    # Taking out.

    @contextmanager
    def following(self, bot: str, stream: object) -> Iterator[None]:
        self.followers.setdefault(bot, []).append(stream)
        try:
            yield
        finally:
            self.followers[bot].remove(stream)
            self.wake()

    def serves(self, bot: str, stream: object) -> bool:
        """Only a bot's newest stream gets items. An older one may lead to a process that is gone."""
        return not self._is_closed and self.followers[bot][-1] is stream

    def close(self) -> None:
        """Hand out nothing more, since the daemon's stop could cut it off on its way."""
        self._is_closed = True

    def take_talks(self, bot: str, run: str) -> dict[str, Talk]:
        taken = {
            id: evolve(talk, is_out=True, run=run)
            for id, talk in self.talks.items()
            if not talk.is_out and self._bots.of_chat(talk.chat) == bot
        }
        self.talks.update(taken)
        return taken

    def put_talks_back(self, taken: Mapping[str, Talk]) -> None:
        self.talks.update({id: evolve(talk, is_out=False) for id, talk in taken.items() if id in self.talks})
        self.wake()

    def take_post(self, bot: str, run: str = "") -> tuple[str, Post] | None:
        """One that is due, with its id. It counts as handed out until `put_back` or `end_post`."""
        now = self._now()
        for key, post in self._waiting():
            if post.text and now - post.made > GIVE_UP_AFTER:  # An alert waits as long as its bot is away.
                del self._notices[key]
            elif post.is_due(now) and self._bots.of_chat(post.chat) == bot:
                del (self._alerts if post.entries else self._notices)[key]
                if post.entries and not post.failures:
                    post = evolve(post, made=now)
                return _add(self._handed_out, evolve(post, run=run, is_with_model=False)), post
        return None

    def _waiting(self) -> list[tuple[str, Post]]:
        return [
            *((chat, each) for chat, each in self._alerts.items() if each.entries),
            *self._notices.items(),
        ]

    def hold_alerts(self, chat: str, seconds: float) -> None:
        self._alerts[chat] = evolve(self._alerts.get(chat, Post(chat)), due=self._now() + seconds)
        self.wake()

    def put_back(self, id: str, *, failed: bool = False) -> None:
        """It was surely not shown. An alert is joined to those that have come since."""
        if (post := self._handed_out.pop(id, None)) is None:
            return
        now = self._now()
        if failed and now - post.made > GIVE_UP_AFTER:
            log.warning("gave up a post to the chat %s, which has failed for a day", inline(post.chat, 100))
            return
        if failed:
            wait = RETRY_AFTER[min(post.failures, len(RETRY_AFTER) - 1)]
            post = evolve(post, failures=post.failures + 1, due=now + wait)
        if post.entries:
            later = self._alerts.get(post.chat, Post(post.chat))
            post = evolve(post, made=max(post.made, later.made))
            self._alerts[post.chat] = post.with_entries(later.entries, later.cut)
        else:
            _add(self._notices, post)
        self.wake()

    def recover(self, bot: str, run: str, held: Collection[str]) -> None:
        """What a run of a bot was given, has not reported and does not hold, was lost on its way.

        So was a post that an earlier run's model had. Should that run live, `retold` refuses it the old id.
        """

        def is_lost(id: str, item: Post | Talk) -> bool:
            is_unshown = item.run == run or (isinstance(item, Post) and item.is_with_model)
            return is_unshown and id not in held and self._bots.of_chat(item.chat) == bot

        for id in [id for id, post in self._handed_out.items() if is_lost(id, post)]:
            self.put_back(id)
        self.put_talks_back({id: talk for id, talk in self.talks.items() if is_lost(id, talk)})

    def set_with_model(self, id: str, is_with_model: bool) -> None:
        """A bot that names no run need not know of this, so its posts never count as such."""
        if (post := self._handed_out.get(id)) and post.run:
            self._handed_out[id] = evolve(post, is_with_model=is_with_model)

    def end_post(self, id: str) -> None:
        self._handed_out.pop(id, None)

    # What a bot has been given.

    def handed_post(self, caller: Caller, id: int) -> Post | None:
        post = self._handed_out.get(str(id))
        return post if post and self._bots.of_chat(post.chat) == caller.chat_prefix else None

    def item(self, caller: Caller, id: int) -> Talk | None:
        """A line or a greeting that this caller has been given, while it is open."""
        talk = self.talks.get(str(id))
        is_open = talk and talk.is_out and talk.seconds_left(self._now()) > 0
        return talk if talk and is_open and self._bots.of_chat(talk.chat) == caller.chat_prefix else None


def _new_id() -> str:
    return str(secrets.randbelow(2**48) + 1)  # JSON's readers keep 53 bits.


def _add(shelf: Shelf[Post], post: Post) -> str:
    its_chats = [id for id, each in shelf.items() if each.chat == post.chat]
    if len(its_chats) >= MAX_POSTS_IN_CHAT or len(shelf) >= MAX_POSTS:
        oldest = shelf.pop(its_chats[0] if len(its_chats) >= MAX_POSTS_IN_CHAT else next(iter(shelf)))
        log.warning("dropped a post to the chat %s, since too many wait", inline(oldest.chat, 100))
    shelf[id := _new_id()] = post
    return id
