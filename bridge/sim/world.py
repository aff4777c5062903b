"""The simulated world. A seed decides all of it, and only `step` moves it."""

import math
import uuid
from collections.abc import Callable
from random import Random
from typing import Any

from bridge.sim.content import BREW_TEA, HARVESTS, NAMES, PLAYERS, USES
from bridge.sim.maid import CREATURES, MAX_HEALTH, SimMaid, item_id
from bridge.sim.models import MODELS, WINE_FOX
from protocol.limits import HURT_AT, RECOVERED_ABOVE, ROOM_FOR
from protocol.messages import (
    BACKPACK_FULL,
    DIED,
    FREE_SLOTS,
    GATHERED,
    HURT,
    OWNER_JOINED,
    PERSONA,
    TOOL_BROKE,
    USES_LEFT,
    Event,
)

TICKS_A_SECOND = 20
# The first maids are never unloaded or killed by chance, so that examples can name them.
SETTLED = 3
_YES_NO = {True: "yes", False: "no"}


class World:
    def __init__(self, seed: int = 1, maids: int = 5, *, mishaps_a_minute: float = 1.0) -> None:
        self.id = str(uuid.UUID(int=Random(f"world {seed}").getrandbits(128), version=4))
        self.tick = 0
        self.maids: dict[str, SimMaid] = {}
        self.earlier_events: list[Event] = []  # What the mod has left in the world's folder.
        self.offline: set[str] = set()  # Players.
        self.left: dict[str, str] = {}  # Why maids have left: the newest few.
        self._away: dict[str, tuple[float, SimMaid]] = {}  # The tick at which each comes back.
        self.on_event: Callable[[str, SimMaid, dict[str, Any]], None] = lambda kind, maid, data: None
        self._random = Random(seed)
        self._mishap_chance = mishaps_a_minute / 60 / TICKS_A_SECOND
        for number in range(maids):
            self.add(NAMES[number % len(NAMES)], list(PLAYERS)[number % 3 // 2])
        self._settled = set(list(self.maids)[:SETTLED])

    def add(self, name: str, owner: str | None) -> SimMaid:
        """A maid whom players know by `name`. She has a name tag only if no model is called so."""
        model, tag = (MODELS[name], None) if name in MODELS else (WINE_FOX, name)
        place = self._random.randint(-40, 40), self._random.randint(-40, 40)
        backpack = {"Iron Sword": 1, "Glass Bottle": 3, "Torch": 16, "Teapot": 1}
        maid = SimMaid(self._new_id(), model, tag, owner, *place, backpack, home=place)
        self.maids[maid.id] = maid
        return maid

    def _new_id(self) -> str:
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))

    def remove(self, id: str, reason: str, seconds: float = 30, by: str | None = "Zombie") -> None:
        """She comes back after `seconds`, which may be infinite: if she died, revived, with a new UUID."""
        maid = self.maids.pop(id)
        ticks = seconds if math.isinf(seconds) else int(seconds * TICKS_A_SECOND)
        self._away[id] = (self.tick + ticks, maid)
        if reason == "died":
            place = {"position": [maid.x, 64, maid.z], "dimension": "minecraft:overworld"}
            if maid.owner:
                place["tombstone"] = place["position"]
            self.on_event(DIED, maid, ({"cause": "mob", "by": by} if by else {"cause": "fall"}) | place)
        self.left.pop(id, None)
        self.left[id] = reason
        if len(self.left) > len(self._away) + 1000:
            del self.left[next(iter(self.left))]

    def join(self, player: str) -> None:
        """He logs in, at 0, 0."""
        self.offline.discard(player)
        if his := [maid for maid in self.maids.values() if maid.owner == player]:
            nearest = min(his, key=lambda maid: math.hypot(maid.x, maid.z))
            self.on_event(OWNER_JOINED, nearest, {"player": player, "player_name": PLAYERS[player]})

    def kill(self, id: str, by: str | None = "Zombie") -> None:
        """She stays dead until `revive`."""
        self.remove(id, "died", math.inf, by)

    def dead(self) -> list[SimMaid]:
        return [maid for id, (_, maid) in self._away.items() if self.left.get(id) == "died"]

    def away(self) -> list[SimMaid]:
        """Those who have left alive."""
        return [maid for id, (_, maid) in self._away.items() if self.left.get(id) != "died"]

    def revive(self, id: str, at_altar: bool = False) -> SimMaid:
        """Bring back a maid who is away. If she died, the same object gets a new `id`."""
        _, maid = self._away.pop(id)
        if self.left.get(id) == "died":
            maid.be_reborn(self._new_id(), at_altar)
        self.maids[maid.id] = maid
        return maid

    def hurt(self, id: str, health: float, by: str | None = "Zombie") -> None:
        self.maids[id].health = health
        self._check_health(self.maids[id], by)

    def _check_health(self, maid: SimMaid, by: str | None = None) -> None:
        if maid.health > RECOVERED_ABOVE * MAX_HEALTH:
            maid.badly_hurt = False
        elif 0 < maid.health <= HURT_AT * MAX_HEALTH and not maid.badly_hurt:
            maid.badly_hurt = True
            health = {"health": maid.health, "max_health": MAX_HEALTH}
            self.on_event(HURT, maid, health | ({"by": by} if by else {}))

    def gather(self, maid: SimMaid, item: str, count: int) -> int:
        """She reaps or picks up as many as fit, which is the result."""
        if count := min(count, maid.room_for(item)):
            maid.gain(item, count)
            maid.gathered[item_id(item)] += count
            self.on_event(GATHERED, maid, {"items": {item_id(item): count}})
            if not maid.free_slots() and not maid.told_full:
                maid.told_full, maid.last_full = True, self.tick
                self.on_event(BACKPACK_FULL, maid, {})
        return count

    def wear(self, maid: SimMaid, uses: float = math.inf) -> None:
        """She uses the tool in her hand, by default until it breaks."""
        if (tool := maid.hand) is not None and tool in USES:
            maid.worn[tool] = int(min(maid.worn[tool] + uses, USES[tool]))
            if maid.worn[tool] == USES[tool]:
                maid.hand, maid.worn[tool] = None, 0
                self.on_event(TOOL_BROKE, maid, {"item": item_id(tool), "item_name": tool})

    def _check_room(self, maid: SimMaid) -> None:
        if not maid.free_slots():
            maid.last_full = self.tick
        elif self.tick - maid.last_full >= ROOM_FOR * TICKS_A_SECOND:
            maid.told_full = False

    def step(self, ticks: int = 1) -> None:
        random, hour = self._random, self.hour()
        self.tick += ticks
        for maid in list(self.maids.values()):
            self._check_health(maid)
            if maid.told_full:
                self._check_room(maid)
            luck = random.random() / ticks
            if luck < self._mishap_chance / 2 and maid.id not in self._settled:
                self.remove(maid.id, random.choice(["unloaded", "unloaded", "died"]), random.uniform(5, 30))
            elif luck < self._mishap_chance and maid.id not in self._settled:
                self.hurt(maid.id, max(1.0, maid.health - random.randint(4, 15)))
            elif luck < 0.02:
                maid.health = min(MAX_HEALTH, maid.health + 0.5)
                if maid.activity(hour) == "work" and not maid.sitting:
                    self._work(maid)
            elif luck < 0.15 and not maid.sitting:
                pull = 2 if maid.following else 40  # Her owner stands at 0, 0.
                maid.x = max(-pull, min(pull, maid.x + random.choice((-1, 1))))
                maid.z = max(-pull, min(pull, maid.z + random.choice((-1, 1))))
        for id, (due, _) in list(self._away.items()):
            if due <= self.tick:
                self.revive(id)

    def _work(self, maid: SimMaid) -> None:
        if maid.task in HARVESTS:
            self.gather(maid, HARVESTS[maid.task], 1)
        elif maid.task == BREW_TEA and maid.hand == "Teapot":
            maid.cups = min(maid.cups + 1, 8)

    def hour(self) -> int:
        return (self.tick // 1000 + 7) % 24

    def values(self, maid: SimMaid) -> dict[str, str]:
        hour = self.hour()
        activity, distance = maid.activity(hour), math.hypot(maid.x, maid.z)
        return {
            "game_time": f"{hour:02}:{self.tick % 1000 * 60 // 1000:02}",
            "weather": "Raining" if self.tick // 6000 % 4 == 3 else "Sunny",
            "dimension": "Overworld",
            "biome": "minecraft:plains",
            "mainhand_item": f"[{maid.hand}]x1" if maid.hand else "Empty",
            "offhand_item": "Empty",
            "inventory_items": ", ".join(maid.stacks()) or "Empty",
            "armor_items": "[Leather Cap]x1",
            "user_name": "主人",
            "user_healthy": "" if maid.owner in self.offline else "20.0 (max 20.0)",
            "user_mainhand": "[Iron Pickaxe]x1",
            "user_armor": "Empty",
            "healthy": f"{maid.health} (max {MAX_HEALTH})",
            "sleep_state": _YES_NO[activity == "rest"],
            "follow_state": _YES_NO[maid.following],
            "sitting": _YES_NO[maid.sitting],
            "riding": "not",
            "schedule": maid.schedule,
            "activity": activity,
            "work_task": maid.task,
            "effects": "None",
            "self_position": f"{maid.x}, 64, {maid.z}",
            "user_position": "None" if maid.owner in self.offline else "0, 64, 0",
            "distance_to_user": f"{distance:.1f}",
            "light_level": "15" if 6 <= hour < 18 else "4",
            "nearby_entities": ", ".join(
                f"{kind} (id={id}, dist_self={math.hypot(maid.x - 5, maid.z):.1f}, dist_user=5.0)"
                for id, (kind, _, _) in CREATURES.items()
            ),
            "teahouse_cups": str(maid.cups),
        }

    def our_values(self, maid: SimMaid) -> dict[str, str]:
        """Those of the categories that our mod adds."""
        level = sum(maid.favorability >= start for start in (64, 192, 384))
        home = None if maid.following else maid.home
        return {
            "maidlink_model": maid.model.names[0],
            "maidlink_favorability": f"{maid.favorability} (level {level})",
            "maidlink_experience": "0",
            "maidlink_home": f"{home[0]}, 64, {home[1]} in minecraft:overworld" if home else "None",
            "maidlink_owner_online": _YES_NO[maid.owner is not None and maid.owner not in self.offline],
            FREE_SLOTS: f"{maid.free_slots()} of {maid.slots}",
            USES_LEFT: maid.uses_left(),
            PERSONA: maid.persona,
        }
