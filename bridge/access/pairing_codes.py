"""Accounts that have asked to pair, and the codes with which their players can agree in the game.

A code is no secret, since it is shown in a group. It works only for the player whom the account has named,
and the game tells him whose it is before he confirms. An account has one request, and can touch no other's.
"""

import secrets
import unicodedata

import trio
from attrs import define, field

from bridge.base.text import name_key

DIGITS = 6
GOOD_FOR = 300.0
MAX_REQUESTS = 10_000  # It takes as many accounts to push the oldest out.
WRONG_TRIES = 5  # For each player, until he has made none for `GOOD_FOR`.
MAX_GUESSERS = 10_000


@define
class Request:
    prefix: str
    account: str
    nickname: str
    chat: str  # As stored.
    player: str  # His name.
    uuid: str | None  # None if the daemon does not know him yet.
    code: str = field(init=False, default="")
    expires: float = field(init=False, factory=lambda: trio.current_time() + GOOD_FOR)
    offered_to: tuple[str, str] | None = field(init=False, default=None)  # A world and a UUID.

    def is_for(self, uuid: str, name: str) -> bool:
        """An offline server takes `steve` for another player, who must not get a known Steve's code."""
        if self.uuid is None:
            return name_key(name) == name_key(self.player)
        return uuid == self.uuid or name == self.player


class PairingCodes:
    def __init__(self) -> None:
        self._by_code: dict[str, Request] = {}  # The oldest first.
        self._by_account: dict[tuple[str, str], Request] = {}
        self._wrong: dict[tuple[str, str], tuple[int, float]] = {}  # A count, and when it is forgotten.

    def add(self, request: Request) -> str:
        """One who asks again for the same player keeps his code, since he may be typing it already."""
        if old := self._by_account.get((request.prefix, request.account)):
            self.remove(old)
            if name_key(old.player) == name_key(request.player):
                request.code, request.offered_to = old.code, old.offered_to
        if len(self._by_code) >= MAX_REQUESTS:
            self.remove(next(iter(self._by_code.values())))
        while not request.code or request.code in self._by_code:
            request.code = f"{secrets.randbelow(10**DIGITS):0{DIGITS}}"
        self._by_code[request.code] = self._by_account[request.prefix, request.account] = request
        return request.code

    def remove(self, request: Request) -> None:
        del self._by_code[request.code], self._by_account[request.prefix, request.account]

    def find(self, typed: str) -> Request | None:
        """Only the digits count, of whatever width, so a code may come in brackets or in groups."""
        request = self._by_code.get("".join(str(unicodedata.decimal(each, "")) for each in typed))
        return request if request and request.expires > trio.current_time() else None

    def may_try(self, who: tuple[str, str]) -> bool:
        return self._wrong_tries(who) < WRONG_TRIES

    def note_wrong_try(self, who: tuple[str, str]) -> None:
        count = self._wrong_tries(who) + 1
        self._wrong.pop(who, None)
        self._wrong[who] = count, trio.current_time() + GOOD_FOR
        if len(self._wrong) > MAX_GUESSERS:
            del self._wrong[next(iter(self._wrong))]

    def _wrong_tries(self, who: tuple[str, str]) -> int:
        count, until = self._wrong.get(who, (0, 0.0))
        return count if until > trio.current_time() else 0
