"""Players' lines and logins, as items for a bot's model. A line that cannot be served is declined at once."""

from collections.abc import Callable
from contextlib import suppress
from uuid import UUID

import trio
from attrs import define

from bridge.access.chats import Chats
from bridge.access.pairings import Pairings
from bridge.base.errors import StoreError
from bridge.base.jsontext import dumps
from bridge.base.methods import DeclineReason, TalkItem
from bridge.base.text import inline
from bridge.base.words import plain
from bridge.chat.bots import Bots
from bridge.chat.chat_settings import ChatSettings
from bridge.chat.greetings import Greetings
from bridge.chat.outbox import Outbox, Talk
from bridge.chat.voice import Voice
from bridge.journal.entries import Row
from bridge.journal.journal import Journal
from bridge.journal.wording import name_and_data
from bridge.maids.players import Players
from protocol.messages import CHAT, OWNER_JOINED

BOTS_RETURN_WITHIN = 5.0  # After the daemon's start, a line waits that long for its bot to connect again.
TIME_TO_ANSWER = 3.0  # With less left, no model is started.
MAX_TEXT = 500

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
    _greetings: Greetings
    _chats: Chats
    _players: Players
    _voice: Voice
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
        elif row.kind == CHAT or self._greetings.take_ration(bot, talk.chat, row):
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
            news = await self._greetings.news(talk.chat, row)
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
        """Only a UUID of version 4 proves who he is. Anybody can log in under an offline name."""
        with suppress(ValueError):
            if UUID(player).version == 4:
                accounts = self._pairings.accounts_of(bot, player, world)
                return min(
                    accounts, key=lambda each: not self._settings.private_chat(bot, each), default=None
                )
        return None
