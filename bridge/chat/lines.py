"""Players' lines and logins, as items for a bot's model. A line that cannot be served is declined at once."""

from collections.abc import Callable
from contextlib import suppress

import trio
from attrs import define

from bridge.access.askers import Askers
from bridge.access.chats import Chats
from bridge.access.pairings import Pairings
from bridge.base.errors import StoreError
from bridge.base.jsontext import dumps
from bridge.base.methods import DeclineReason, TalkItem
from bridge.base.store.records import Shelf
from bridge.base.text import inline
from bridge.base.words import plain
from bridge.chat.bots import Bots
from bridge.chat.chat_settings import ChatSettings
from bridge.chat.entry_lines import fold
from bridge.chat.outbox import Outbox
from bridge.chat.pairing_desk import is_verified
from bridge.chat.voice import Voice
from bridge.game.mirror.records import VANISHED
from bridge.journal.entries import Row
from bridge.journal.history import History, Wanted
from bridge.journal.journal import Journal
from bridge.journal.kinds import REAPPEARED, REVIVED
from bridge.journal.wording import name_and_data
from bridge.maids.asker import Talk
from bridge.maids.players import Players
from protocol.messages import CHAT, DIED, HURT, OWNER_JOINED

BOTS_RETURN_WITHIN = 5.0  # After the daemon's start, a line waits that long for its bot to connect again.
TIME_TO_ANSWER = 3.0  # With less left, no model is started.
MAX_TEXT = 500
DAY = 86400.0
NEWS_AT_MOST = 7 * DAY
MAX_NEWS_ENTRIES = 200
MAX_NEWS_LINES = 8

Greeted = tuple[tuple[float, str], ...]  # When, and which player.

_LINE = ("[Minecraft] {0} 对{1}说：{2}", "[Minecraft] {0} said to {1}: {2}")
_GREETING = (
    "[Minecraft] {0} 刚刚上线。请作为他的女仆{1}，简短地问候他。",
    "[Minecraft] {0} has just logged in. Greet him briefly, as his maid {1}.",
)
_NEWS = ("\n自他上次上线以来：\n{}", "\nSince his last login:\n{}")


@define
class Lines:
    _bots: Bots
    _settings: ChatSettings
    _pairings: Pairings
    _journal: Journal
    _now: Callable[[], float]
    _outbox: Outbox
    _history: History
    _askers: Askers
    _chats: Chats
    _players: Players
    _voice: Voice
    greeted: Shelf[Greeted]  # By the stored key of the chat whose ration they used.
    _is_starting: bool = True

    def hear(self, row: Row) -> None:
        if row.kind == CHAT:
            player = str(name_and_data(row)[1].get("player") or row.owner)
            talk = Talk("line", row.private, row.id, row.time, row.server, row.maid, player)
        elif row.kind == OWNER_JOINED and row.owner:
            voice = self._chats.voice_of(row.server, row.maid, row.owner) or ""
            talk = Talk("greeting", voice, row.id, row.time, row.server, row.maid, row.owner)
        else:
            return
        if not talk.chat or (bot := self._bots.of_chat(talk.chat)) is None:
            return
        if not self._outbox.followers.get(bot) and self._voice.is_followed(talk.chat):
            return  # A program reads it with `tail`.
        if not self._can_be_served(talk) or self._outbox.has_too_many_talks(bot):
            self._decline(row, "busy")
        elif row.kind == CHAT or self._take_ration(bot, talk.chat, row):
            self._outbox.add_talk(talk)

    def _can_be_served(self, talk: Talk) -> bool:
        bot = self._bots.of_chat(talk.chat)
        is_followed = self._is_starting or (bot is not None and bool(self._outbox.followers.get(bot)))
        return is_followed and talk.seconds_left(self._now()) > TIME_TO_ANSWER

    async def end(self, id: str, reason: DeclineReason) -> None:
        """End it with no answer. The player of a line is told why."""
        if talk := self._outbox.talks.pop(id, None):
            with suppress(StoreError):  # The game tells him when his time is up.
                if row := await self._journal.get(talk.line):
                    self._decline(row, reason)

    def _decline(self, row: Row, reason: DeclineReason) -> None:
        if row.kind == CHAT:
            self._voice.decline(row, reason)

    async def run(self) -> None:
        """End those whose time is up, and those whose bot has gone before it got them."""
        await trio.sleep(BOTS_RETURN_WITHIN)
        self._is_starting = False
        while True:
            for id, talk in list(self._outbox.talks.items()):
                if talk.seconds_left(self._now()) <= 0:
                    self._outbox.talks.pop(id, None)
                elif not talk.is_out and not self._can_be_served(talk):
                    await self.end(id, "busy")
            await self._outbox.wait()

    async def word(self, bot: str, id: str, talk: Talk) -> TalkItem | None:
        if (row := await self._journal.get(talk.line)) is None:
            return None
        words, (name, data) = self._bots.words(bot), name_and_data(row)
        player_name = (
            data.get("player_name") or self._players.name(talk.player) or words.say(("玩家", "A player"))
        )
        player_name, name = inline(plain(player_name, 40)), inline(plain(name))
        if talk.kind == "line":
            # As a JSON string, so that it cannot end the quotation and pass for another speaker.
            text = words.say(_LINE, player_name, name, dumps(inline(plain(data.get("text", ""), MAX_TEXT))))
        else:
            news = await self._news(talk.chat, row)
            text = words.say(_GREETING, player_name, name) + (words.say(_NEWS, news) if news else "")
        return {
            "id": int(id),
            "kind": talk.kind,
            "chat": talk.chat.removeprefix(bot),
            "account": self._account(bot, talk.player, row.world),
            "player": talk.player,
            "player_name": player_name,
            "maid": f"{talk.server}/{talk.maid}",
            "name": name,
            "text": text,
            "seconds": round(talk.seconds_left(self._now()), 3),
        }

    def _account(self, bot: str, player: str, world: str) -> str | None:
        """Only a login server proves who he is. Anybody can log in under an offline name."""
        accounts = self._pairings.accounts_of(bot, player, world) if is_verified(player) else []
        return min(accounts, key=lambda each: not self._settings.private_chat(bot, each), default=None)

    # She speaks first when her owner logs in. Each greeting costs a call of the model, so they are rationed.

    def _take_ration(self, bot: str, voice: str, login: Row) -> bool:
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

    async def _news(self, voice: str, login: Row) -> str:
        """What befell his maids. The game does not say when he left, so it goes back to his last login."""
        asker = self._askers.of_chat(voice)

        async def latest(*kinds: str, limit: int, after: int = 0) -> list[Row]:
            wanted = Wanted(owner=login.owner, kinds=frozenset(kinds), since=login.time - NEWS_AT_MOST)
            page = await self._journal.read(self._history.selection(asker, wanted), after, limit, newest=True)
            return [row for row in page.rows if row.kind in kinds]

        last = max((row.id for row in await latest(OWNER_JOINED, limit=8) if row.id < login.id), default=0)
        rows = await latest(DIED, REVIVED, HURT, VANISHED, REAPPEARED, limit=MAX_NEWS_ENTRIES, after=last)
        words = self._bots.words(asker.caller.chat_prefix)
        return fold(words, self._history.entries(asker, rows), self._now(), MAX_NEWS_LINES)
