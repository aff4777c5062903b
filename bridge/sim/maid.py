"""One simulated maid, and the rules of her commands."""

import math
from collections import Counter

from attrs import define, field

from bridge.sim.content import ATTACKS, BREED, HONEY, IDLE, TASKS, USES
from bridge.sim.models import Model
from protocol.codes import Code
from protocol.limits import MAX_EARLIER

MAX_HEALTH = 20.0
STACK = 64
# Entity id -> type, name, and whether she may attack it.
CREATURES = {41: ("minecraft:zombie", "Zombie", True), 42: ("minecraft:villager", "Villager", False)}


def item_id(name: str) -> str:
    return name if ":" in name else "minecraft:" + name.lower().replace(" ", "_")


@define(eq=False)
class SimMaid:
    id: str
    model: Model
    tag: str | None  # The text of her name tag.
    owner: str | None
    x: int
    z: int
    backpack: dict[str, int] = field(factory=dict)
    hand: str | None = None
    health: float = MAX_HEALTH
    task: str = IDLE
    schedule: str = "ALL"
    sitting: bool = False
    following: bool = False
    cups: int = 0
    favorability: int = 70
    persona: str = "A dutiful maid, who speaks briefly and a little drily."
    earlier: tuple[str, ...] = ()  # Her UUIDs before she was revived, the newest first.
    from_altar: bool = False  # Her last revival was at an altar, and not at a shrine.
    badly_hurt: bool = False
    home: tuple[int, int] | None = None  # The game keeps it while she follows.
    slots: int = 12  # Those of a small backpack.
    worn: Counter[str] = field(factory=Counter)  # The uses that each of her tools has lost.
    gathered: Counter[str] = field(factory=Counter)  # In all of her lives, by the item's id.
    told_full: bool = False
    last_full: int = 0  # The last tick at which she had no free slot.

    @property
    def name(self) -> str:
        """What a player sees. To set it is to use a name tag."""
        return self.tag or self.model.names[0]

    @name.setter
    def name(self, tag: str) -> None:
        self.tag = tag

    @property
    def untranslated_name(self) -> str:
        """What a dedicated server calls her."""
        return self.tag or self.model.key

    @property
    def was(self) -> str | None:
        return self.earlier[0] if self.earlier else None

    def be_reborn(self, id: str, at_altar: bool) -> None:
        """Her film holds neither her name tag nor her things."""
        self.id, self.earlier, self.from_altar = id, (self.id, *self.earlier)[:MAX_EARLIER], at_altar
        self.tag, self.hand, self.backpack = None, None, {}
        self.worn.clear()
        self.health, self.badly_hurt = MAX_HEALTH, False

    def activity(self, hour: int) -> str:
        if self.schedule == "DAY":
            return "work" if 6 <= hour < 18 else "idle" if 18 <= hour < 22 else "rest"
        if self.schedule == "NIGHT":
            return "rest" if 6 <= hour < 14 else "idle" if 14 <= hour < 18 else "work"
        return "work"

    def switch_task(self, task: str) -> Code:
        """Set the task and run its hook, whose result is only about her equipment."""
        self.task = task
        needed = TASKS[task][1]
        if task == IDLE:
            return self._hold(None)
        if needed is None:
            return Code.OK
        if needed == self.hand or needed in self.backpack:
            return self._hold(needed)
        if task == HONEY and "Glass Bottle" in self.backpack:
            return Code.PARTIAL_OK
        return Code.MISSING_REQUIRED_ITEM

    def lacks(self) -> str | None:
        """Our mod's key for the need of her task that is unmet. A tool counts only in her hand."""
        needed = TASKS[self.task][1]
        if needed in (None, self.hand) or self.task == BREED:
            return None
        if self.task == HONEY:
            return None if "Glass Bottle" in self.backpack else "has_bottle_or_shears"
        if needed in ("Bucket", "Torch") and needed in self.backpack:
            return None
        return "assault_weapon" if needed == "Iron Sword" else f"has_{needed}".lower().replace(" ", "_")

    def _hold(self, item: str | None) -> Code:
        if item == self.hand:
            return Code.NO_CHANGE
        if self.hand:
            self.gain(self.hand, 1)
        if item:
            self.gain(item, -1)
        self.hand = item
        return Code.OK

    def gain(self, item: str, count: int) -> None:
        self.backpack[item] = self.backpack.get(item, 0) + count
        if not self.backpack[item]:
            del self.backpack[item]

    def free_slots(self) -> int:
        return max(0, self.slots - sum(math.ceil(count / STACK) for count in self.backpack.values()))

    def room_for(self, item: str) -> int:
        return self.free_slots() * STACK + -self.backpack.get(item, 0) % STACK

    def stacks(self) -> list[str]:
        """As the game words them."""
        return [
            f"[{item}]x{min(left, STACK)}"
            for item, count in self.backpack.items()
            for left in range(count, 0, -STACK)
        ]

    def uses_left(self) -> str:
        if self.hand is None or self.hand not in USES:
            return "None"
        return f"{USES[self.hand] - self.worn[self.hand]} of {USES[self.hand]}"

    def aim(self, entity_id: object) -> tuple[str, str | None] | None:
        """How taking a target went, and its name. None where there is no target to take."""
        if self.task not in ATTACKS or type(entity_id) is not int or entity_id < 0:
            return None
        if entity_id not in CREATURES:
            return "target_not_found", None
        _, name, hostile = CREATURES[entity_id]
        return "target_success" if hostile else "target_not_allowed", name

    def serve_tea(self, cups: int) -> int:
        served = max(0, min(cups, self.cups))
        self.cups -= served
        return served
