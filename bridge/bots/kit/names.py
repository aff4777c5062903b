"""The game's ids and English words as people read them. A dedicated server has no translations."""

from .text import plain
from .words import Words

NAMESPACE = "touhou_little_maid:"

# The kit imports nothing of the daemon. A test holds these two copies to bridge/game/schemas/game_words.py.
TASKS = {
    "idle": ("空闲", "Idle"),
    "attack": ("攻击", "Attack"),
    "ranged_attack": ("弓兵", "Bow"),
    "crossbow_attack": ("弩兵", "Crossbow"),
    "danmaku_attack": ("弹幕攻击", "Danmaku"),
    "trident_attack": ("三叉戟攻击", "Trident"),
    "farm": ("农场", "Farm"),
    "sugar_cane": ("甘蔗", "Sugarcane"),
    "melon": ("瓜类", "Melon"),
    "cocoa": ("可可", "Cocoa"),
    "honey": ("采蜜", "Honey"),
    "grass": ("花草", "Grass"),
    "snow": ("清雪", "Snow"),
    "feed": ("喂食", "Feed"),
    "shears": ("剪刀", "Shears"),
    "milk": ("牛奶", "Milk"),
    "torch": ("火把", "Torch"),
    "feed_animal": ("繁殖动物", "Breed"),
    "fishing": ("钓鱼", "Fishing"),
    "extinguishing": ("灭火", "Extinguishing"),
    "board_games": ("游戏", "Games"),
    "gun_attack": ("枪械", "Gun"),
}
SCHEDULES = {"DAY": ("白班", "Day Shift"), "NIGHT": ("夜班", "Night Shift"), "ALL": ("全天", "All Day")}

_DIMENSIONS = {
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


def short_id(id: str) -> str:
    return id.removeprefix(NAMESPACE)


def task(words: Words, id: str) -> str:
    """An add-on's task keeps its id, which is also what people can type for it."""
    known = id.startswith(NAMESPACE) and short_id(id) in TASKS
    return TASKS[short_id(id)][words.is_english] if known else plain(id)


def schedule(words: Words, id: str) -> str:
    return SCHEDULES[id][words.is_english] if id in SCHEDULES else plain(id)


def dimension(words: Words, id: str) -> str:
    return _DIMENSIONS[id][words.is_english] if id in _DIMENSIONS else plain(id)


def creature(words: Words, name: str) -> str:
    return plain(name if words.is_english else _CREATURES.get(name, name))


def cause(words: Words, given: str) -> str:
    for *translations, ids, phrases in _CAUSES:
        if given in ids.split() or any(f" {phrase}" in f" {given}" for phrase in phrases):
            return translations[words.is_english]
    return plain(given, 120)


def absence(words: Words, reason: str | None, seen: bool) -> str:
    """Why a maid is not in the world, as far as the game has said."""
    if reason in ("died", "unseen") or (seen and reason in ("unloaded", "stored")):
        return words.say(f"absent {reason}")
    return words.say("absent otherwise" if seen else "absent unknown")
