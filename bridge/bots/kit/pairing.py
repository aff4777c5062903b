"""Which player a chat account is. He proves it with a code that the game shows only to him."""

import math
import re
import time
from collections import OrderedDict
from contextlib import suppress
from typing import Any

from .bot import Bot, Sender
from .daemon import Daemon, Problem
from .replies import Refusal, explain
from .stored import Stored
from .text import keyword, plain
from .voice import has_voice
from .words import Words

WRONG_TRIES = 5
TRIES_COUNT_FOR = 600.0
MAX_GUESSERS = 10_000


class Pairing:
    """Stores, for each `platform:account`, his `player` and `name`, and what pairing `made` in each chat.

    That is a `binding` to his maids, or only the `voice` of one that was there. `unpair` undoes no more.
    """

    def __init__(self, bot: Bot, daemon: Daemon, words: Words) -> None:
        self._bot, self._daemon, self._words = bot, daemon, words
        self._pairs = Stored(bot, "pairs")
        self._tries: OrderedDict[str, list[float]] = OrderedDict()

    async def player_of(self, platform: str, account: str) -> str | None:
        """His name or UUID, for the daemon's `player`."""
        if listed := self._listed(platform, account):
            return listed
        pair = (await self._pairs.read()).get(f"{platform}:{account}")
        return str(pair["player"]) if pair else None

    def _listed(self, platform: str, account: str) -> str | None:
        players = {str(key).strip(): str(each).strip() for key, each in self._bot.settings().players.items()}
        return players.get(f"{platform}:{account}") or players.get(account) or None

    async def pair(self, sender: Sender, typed: str) -> str:
        say, key = self._words.say, f"{sender.platform}:{sender.account}"
        proof = await self._redeem(key, typed)
        player, name = proof["player"], plain(proof["player_name"] or proof["player"], 40)
        lines = [say("paired", name)]
        made: dict[str, str] = {}
        async with self._pairs.changing() as pairs:
            if key in pairs and pairs[key]["player"] != player:
                with suppress(Problem):  # The code is spent, so the new pair must stand.
                    await self._undo(pairs[key])
            # One account for a player on each platform, so that he can take back a code that was overheard.
            for other in [each for each in pairs if each.startswith(f"{sender.platform}:")]:
                if pairs[other]["player"] == player:
                    made |= pairs.pop(other)["made"]
                    lines += [say("pair_moved")] if other != key else []
            pairs[key] = {"player": player, "name": name, "made": made}
            try:
                lines += await self._bind(sender.chat, player, made)
            except Problem as problem:
                lines.append(say("pair_unbound", explain(self._words, problem)))
        listed = self._listed(sender.platform, sender.account)
        if listed and keyword(listed) not in (keyword(name), keyword(player)):
            lines.append(say("pair_listed", plain(listed, 40)))
        return "\n".join(lines)

    async def _redeem(self, key: str, typed: str) -> Any:
        say, now = self._words.say, time.monotonic()
        typed = re.sub(r"^(配对码|code )[\s:]*", "", keyword(plain(typed)))  # The advice, taken literally.
        code = "".join(typed.replace("-", " ").split()).strip("\"'“”‘’「」.。").upper()
        if not re.fullmatch("[A-Z0-9]{8,}", code):
            raise Refusal(say("how_to_pair"))
        tries = self._tries[key] = [at for at in self._tries.pop(key, []) if now - at < TRIES_COUNT_FOR]
        if len(self._tries) > MAX_GUESSERS:
            self._tries.popitem(last=False)
        if len(tries) >= WRONG_TRIES:
            raise Refusal(say("too_many_tries", math.ceil((tries[0] + TRIES_COUNT_FOR - now) / 60)))
        tries.append(now)  # Before the answer comes, or many tries at once would all get through.
        try:
            proof = await self._daemon.ask("POST", "pair", body={"code": code})
        except Problem as problem:
            if problem.kind == "not_found":
                raise Refusal(say("wrong_code")) from None
            self._take_back(key, now)
            raise
        self._take_back(key, now)
        return proof

    def _take_back(self, key: str, tried_at: float) -> None:
        with suppress(KeyError, ValueError):
            self._tries[key].remove(tried_at)

    async def _bind(self, chat: str, player: str, made: dict[str, str]) -> list[str]:
        say, rows = self._words.say, await self._daemon.bindings(chat)
        his, lines = _binding_to(player, rows), []
        if not self._bot.settings().bind_on_pair:
            return [] if his else [say("pair_ask_admin")]
        if not his:
            await self._daemon.bind(chat, owner=player, access="read")
            made[chat] = "binding"
            lines.append(say("pair_bound"))
        if his and his["voice"]:
            lines.append(say("pair_voice" if has_voice(his) else "pair_voice_elsewhere"))
        elif any(row["voice"] for row in rows):
            if await self._give_free_voice(chat, player):
                made.setdefault(chat, "voice")
                lines.append(say("pair_voice"))
            else:
                lines.append(say("pair_voice_elsewhere"))
        return lines

    async def _give_free_voice(self, chat: str, player: str) -> bool:
        his = _binding_to(player, await self._daemon.bind(chat, owner=player, voice=True, if_free=True))
        return bool(his and his["voice"])

    async def unpair(self, sender: Sender) -> str:
        say, key = self._words.say, f"{sender.platform}:{sender.account}"
        async with self._pairs.changing() as pairs:
            if key in pairs:
                await self._undo(pairs[key])
            lines = [say("unpaired", pairs.pop(key)["name"]) if key in pairs else say("not_paired")]
        if listed := self._listed(sender.platform, sender.account):
            lines.append(say("pair_listed", plain(listed, 40)))
        return "\n".join(lines)

    async def _undo(self, pair: Any) -> None:
        for chat, what in list(pair["made"].items()):
            his = _binding_to(pair["player"], await self._daemon.bindings(chat))
            if his and what == "voice":
                await self._daemon.bind(chat, owner=pair["player"], voice=False)
            elif his and his["access"] == "read":  # Otherwise somebody has made it his own since.
                await self._daemon.unbind(chat, owner=pair["player"])
            del pair["made"][chat]

    async def hand_over(self, chat: str, player: str | None = None) -> None:
        """An admin has bound or unbound that player himself, or else has set the whole chat's voice."""
        async with self._pairs.changing() as pairs:
            for pair in pairs.values():
                if pair["player"] == player or (player is None and pair["made"].get(chat) == "voice"):
                    pair["made"].pop(chat, None)


def _binding_to(player: str, rows: list[Any]) -> Any:
    return next((row for row in rows if row.get("owner") == player), None)
