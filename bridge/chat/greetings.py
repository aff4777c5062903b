"""She speaks first when her owner logs in. Each greeting costs a call of the model, so they are rationed."""

from collections.abc import Callable

from attrs import define, field

from bridge.access.askers import Askers
from bridge.access.pairings import Pairings
from bridge.base.store.records import Records, Shelf
from bridge.chat.bots import Bots
from bridge.chat.chat_settings import ChatSettings
from bridge.chat.entry_lines import fold
from bridge.journal.entries import Row
from bridge.journal.history import History, Wanted
from bridge.journal.journal import Journal
from bridge.journal.kinds import REVIVED
from protocol.messages import DIED, HURT, OWNER_JOINED

DAY = 86400.0
NEWS_AT_MOST = 7 * DAY
MAX_NEWS_ENTRIES = 200
MAX_NEWS_LINES = 8

Greeted = tuple[tuple[float, str], ...]  # When, and which player.


@define
class Greetings:
    _bots: Bots
    _settings: ChatSettings
    _pairings: Pairings
    _journal: Journal
    _now: Callable[[], float]
    _records: Records
    _history: History
    _askers: Askers
    greeted: Shelf[Greeted] = field(init=False)  # By the stored key of the chat whose ration they used.

    def __attrs_post_init__(self) -> None:
        self.greeted = self._records.shelf("greeted", Greeted)

    def take_ration(self, bot: str, voice: str, login: Row) -> bool:
        """Whether he is to be greeted. It counts from now, since a greeting that fails may cost as much."""
        accounts = self._pairings.accounts_of(bot, login.owner, login.world)
        own = filter(None, (self._settings.private_chat(bot, account) for account in accounts))
        # What he has chosen in his private chat goes before the choice of the chat that has her voice.
        chat = next((each for each in own if self._settings.of(each).greet is not None), voice)
        if not self._settings.of(chat).greet:
            return False
        limits, now = self._bots.settings(bot), self._now()
        # The times are compared both ways, so that a clock that is set back holds nothing up.
        kept = [
            each
            for each in self.greeted.get(chat, ())
            if abs(now - each[0]) < max(DAY, limits.greet_cooldown)
        ]
        is_too_soon = any(who == login.owner and abs(now - at) < limits.greet_cooldown for at, who in kept)
        if is_too_soon or sum(abs(now - at) < DAY for at, _ in kept) >= limits.greetings_a_day:
            return False
        self.greeted[chat] = (*kept, (now, login.owner))
        return True

    async def news(self, voice: str, login: Row) -> str:
        """What befell his maids. The game does not say when he left, so it goes back to his last login."""
        asker = self._askers.of_chat(voice)

        async def latest(*kinds: str, limit: int, after: int = 0) -> list[Row]:
            wanted = Wanted(owner=login.owner, kinds=frozenset(kinds), since=login.time - NEWS_AT_MOST)
            page = await self._journal.read(self._history.selection(asker, wanted), after, limit, newest=True)
            return [row for row in page.rows if row.kind in kinds]

        last = max((row.id for row in await latest(OWNER_JOINED, limit=8) if row.id < login.id), default=0)
        rows = await latest(DIED, REVIVED, HURT, limit=MAX_NEWS_ENTRIES, after=last)
        words = self._bots.words(asker.caller.chat_prefix)
        return fold(words, self._history.entries(asker, rows), self._now(), MAX_NEWS_LINES)
