"""Pairing proves which player a chat account is: the game shows him a code, and he gives it to the bot.

A code is held only in memory, and appears in no log, trace or error.
"""

import trio

from bridge.base.errors import NotFound, RateLimited
from bridge.base.events import CodeShown, Events
from bridge.base.methods.results import PairResult
from bridge.base.text import name_key
from bridge.maids.caller import Caller
from protocol.limits import PAIR_WITHIN

MAX_CODES = 1000
# The bot limits each account. This limit is loose, so that one stranger cannot lock a bot's other users out.
WRONG_TRIES_AT_ONCE = 100
WRONG_TRIES_A_SECOND = 1.0


class Pairing:
    def __init__(self, events: Events) -> None:
        self._codes: dict[str, tuple[float, CodeShown]] = {}  # With the time of expiry; the oldest first.
        self._forgiven_at: dict[str, float] = {}  # When all of a client's wrong tries will be forgotten.
        events.listen(CodeShown, self._remember)

    def _remember(self, shown: CodeShown) -> None:
        """A player has one code at a time."""
        now = trio.current_time()
        self._codes = {
            code: (expiry, each)
            for code, (expiry, each) in self._codes.items()
            if expiry > now and (each.server, each.player) != (shown.server, shown.player)
        }
        self._codes[_as_compared(shown.code)] = now + PAIR_WITHIN - shown.age, shown
        if len(self._codes) > MAX_CODES:
            del self._codes[next(iter(self._codes))]

    def redeem(self, caller: Caller, code: str) -> PairResult:
        caller.need_control()
        now = trio.current_time()
        forgiven_at = max(now, self._forgiven_at.get(caller.name, now))
        if (wait := forgiven_at - now - (WRONG_TRIES_AT_ONCE - 1) / WRONG_TRIES_A_SECOND) > 0:
            raise RateLimited(
                f"the client {caller.name} has tried too many wrong codes", retry_after=round(wait, 3)
            )
        expiry, shown = self._codes.get(_as_compared(code), (now, None))
        if shown is None or expiry <= now or not caller.sees(shown.server, shown.player):
            self._forgiven_at[caller.name] = forgiven_at + 1 / WRONG_TRIES_A_SECOND
            raise NotFound("that code is wrong, used or too old; /maidlink pair in the game shows a new one")
        del self._codes[_as_compared(code)]
        return {"server": shown.server, "player": shown.player, "player_name": shown.player_name}


def _as_compared(code: str) -> str:
    """People type it in either case, in groups, and with a Chinese keyboard's wide letters."""
    return name_key(code).replace("-", "")
