"""The game's ids and English words as people read them. A dedicated server has no translations."""

from bridge.base.words import Phrase, Words, plain
from bridge.game.item_names import ITEMS
from bridge.game.schemas.game_words import SCHEDULES, TASKS

_DIMENSIONS: dict[str, Phrase] = {
    "minecraft:overworld": ("主世界", "the Overworld"),
    "minecraft:the_nether": ("下界", "the Nether"),
    "minecraft:the_end": ("末地", "the End"),
}
# An event has the id, and a maid's own values have these words.
_DIMENSIONS |= dict(zip(("Overworld", "Nether", "End"), _DIMENSIONS.values(), strict=True))
# A cause is the id of a kind of damage, or the game's death message. Each row has the Chinese, the English,
# the ids, and phrases of the messages.
_CAUSES = (
    ("被杀死", "slain", "mob player", ("was slain by",)),
    ("被射杀", "shot", "arrow", ("was shot by",)),
    ("爆炸", "an explosion", "explosion explosion.player", ("blew up", "was blown up by")),
    ("摔落", "a fall", "fall", ("hit the ground too hard", "fell from a high place", "fell off")),
    ("熔岩", "lava", "lava", ("tried to swim in lava",)),
    ("火烧", "fire", "inFire onFire", ("went up in flames", "burned to death", "was burned to a crisp")),
    ("溺水", "drowning", "drown", ("drowned",)),
    ("窒息", "suffocation", "inWall", ("suffocated in a wall",)),
    ("仙人掌", "a cactus", "cactus", ("was pricked to death",)),
    ("雷击", "lightning", "lightningBolt", ("was struck by lightning",)),
    ("冰冻", "freezing", "freeze", ("froze to death",)),
    ("凋零", "withering", "wither", ("withered away",)),
    ("魔法", "magic", "magic indirectMagic", ("was killed by magic",)),
    ("掉出世界", "the void", "outOfWorld", ("fell out of the world",)),
)
_CREATURES = {
    "Zombie": "僵尸", "Husk": "尸壳", "Drowned": "溺尸", "Zombie Villager": "僵尸村民",
    "Skeleton": "骷髅", "Stray": "流浪者", "Creeper": "苦力怕", "Spider": "蜘蛛",
    "Cave Spider": "洞穴蜘蛛", "Enderman": "末影人", "Witch": "女巫", "Slime": "史莱姆",
    "Phantom": "幻翼", "Pillager": "掠夺者", "Vindicator": "卫道士", "Evoker": "唤魔者", "Vex": "恼鬼",
    "Ravager": "劫掠兽", "Blaze": "烈焰人", "Ghast": "恶魂", "Magma Cube": "岩浆怪", "Piglin": "猪灵",
    "Zombified Piglin": "僵尸猪灵", "Hoglin": "疣猪兽", "Wither Skeleton": "凋灵骷髅", "Wither": "凋灵",
    "Warden": "监守者", "Ender Dragon": "末影龙", "Iron Golem": "铁傀儡", "Wolf": "狼",
}  # fmt: skip


def task(words: Words, id: str) -> str:
    """An add-on's task keeps its id, which is also what people can type for it."""
    return words.say(TASKS[id][:2]) if id in TASKS else plain(id)


def schedule(words: Words, id: str) -> str:
    return words.say(SCHEDULES[id][:2]) if id in SCHEDULES else plain(id)


def dimension(words: Words, id: str) -> str:
    return words.say(_DIMENSIONS[id]) if id in _DIMENSIONS else plain(id)


def creature(words: Words, name: str) -> str:
    return plain(name if words.is_english else _CREATURES.get(name, name))


def item(words: Words, id: str, games_name: str = "") -> str:
    """Another mod's item keeps its id, unless the game has named it."""
    bare = id.removeprefix("minecraft:")
    if not words.is_english and bare in ITEMS:
        return ITEMS[bare]
    return plain(games_name or (id if bare == id else bare.replace("_", " ")))


def cause(words: Words, given: str) -> str:
    for chinese, english, ids, phrases in _CAUSES:
        if given in ids.split() or any(f" {phrase}" in f" {given}" for phrase in phrases):
            return words.say((chinese, english))
    return plain(given, 120)


def player(words: Words, name: str | None, uuid: str | None) -> str:
    """The game gives a player's name only while he is online, so some are known by their UUID alone."""
    if name:
        return plain(name, 40)
    return (
        words.say(("玩家 {}", "player {}"), plain(uuid)[:8]) if uuid else words.say(("没有主人", "no owner"))
    )
