"""Which maids are claimed: those present whose voice is bound, and others for the moment that they speak."""

from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import trio

from bridge.base.errors import LinkError
from bridge.game.link.maidbridge.claim import Claim
from bridge.game.link.maidbridge.failures import Retry
from bridge.game.link.maidbridge.problems import Problems
from bridge.game.mirror.mirror import Mirror

MAX_VOICES = 100
MAX_PASSING = 16  # Claims beyond those, each for one `say`.
NEW_EACH_ROUND = 10  # The mod sends every player a packet for each.
LONGEST_PAUSE = 30.0


class Claims:
    def __init__(
        self, nursery: trio.Nursery, mirror: Mirror, problems: Problems, make: Callable[[str], Claim]
    ) -> None:
        self._nursery, self._mirror, self._problems, self._make = nursery, mirror, problems, make
        self._claims: dict[str, Claim] = {}
        self._voiced: dict[str, Retry] = {}  # The maids to hold for good.
        self._failures: dict[str, str] = {}
        self._users: Counter[str] = Counter()

    def follow(self, voiced: list[str]) -> None:
        """Bring the claims in line with the bindings. Call it a few times a second."""
        chosen = sorted(voiced, key=lambda uuid: uuid not in self._voiced)[:MAX_VOICES]
        self._voiced = {uuid: self._voiced.get(uuid) or Retry(LONGEST_PAUSE) for uuid in chosen}
        for uuid in list(self._claims):
            self._release_if_unused(uuid)
        due = [uuid for uuid, retry in self._voiced.items() if uuid not in self._claims and retry.is_due()]
        if self._mirror.state() == "live":
            for uuid in due[:NEW_EACH_ROUND]:
                self._open(uuid)
        self._report(len(voiced))

    @asynccontextmanager
    async def held(self, uuid: str) -> AsyncIterator[Claim]:
        """Her claim, which lasts at least as long as the block. Raises `LinkError` if it is not to be had."""
        if uuid not in self._claims:
            if uuid not in self._voiced and len(self._claims.keys() - self._voiced.keys()) >= MAX_PASSING:
                raise LinkError(f"{MAX_PASSING} maids without a voice are speaking already")
            self._open(uuid)
        claim = self._claims[uuid]
        self._users[uuid] += 1
        try:
            await claim.settled.wait()
            if claim.ended:
                raise LinkError(claim.failure or "the link to the game went down")
            yield claim
        finally:
            self._users -= Counter([uuid])
            self._release_if_unused(uuid)

    def _open(self, uuid: str) -> None:
        self._claims[uuid] = claim = self._make(uuid)
        self._nursery.start_soon(self._run, claim)

    async def _run(self, claim: Claim) -> None:
        await claim.run()
        if self._claims.get(claim.uuid) is claim:
            del self._claims[claim.uuid]
            if claim.failure and (retry := self._voiced.get(claim.uuid)):
                self._failures[claim.uuid] = claim.failure
                retry.failed()

    def _release_if_unused(self, uuid: str) -> None:
        if uuid in self._claims and uuid not in self._voiced and not self._users[uuid]:
            self._claims.pop(uuid).release()

    def _report(self, voiced: int) -> None:
        held = {uuid for uuid, claim in self._claims.items() if claim.settled.is_set() and not claim.ended}
        self._failures = {
            uuid: why for uuid, why in self._failures.items() if uuid in self._voiced and uuid not in held
        }
        failed = None
        if self._failures:
            uuid, why = next(iter(self._failures.items()))
            others = f" and {len(self._failures) - 1} more" if len(self._failures) > 1 else ""
            failed = f"what players say to the maid {uuid}{others} is not heard: {why}"
        self._problems.set("claims", failed)
        too_many = f"{voiced} loaded maids have a voice, and through MaidBridge only {MAX_VOICES} are heard"
        self._problems.set("too many voices", too_many if voiced > MAX_VOICES else None)
