"""What the simulated game has: Touhou Little Maid's categories and tasks, and one add-on's."""

from protocol.messages import FREE_SLOTS, PERSONA, USES_LEFT, WORK, Catalog, Category, Item, Task, Tool

TLM = "touhou_little_maid:"
IDLE = TLM + "idle"
BREW_TEA = "teahouse:brew_tea"
SERVE_TEA = "teahouse_serve"

PLAYERS = {
    "00000000-0000-4000-8000-000000000001": "Steve",
    "00000000-0000-4000-8000-000000000002": "Alex",
}
# One is a name tag. The others are the names of models.
NAMES = ("博丽灵梦", "十六夜咲夜", "琪露诺", "雾雨魔理沙", "魂魄妖梦", "§d酒狐", "东风谷早苗", "红美铃")


def _category(id: str, summary: str, prompt: bool, **labels: str) -> Category:
    return Category(id, summary, prompt, tuple(Item(key, label) for key, label in labels.items()))


CATEGORIES = (
    _category(
        "world", "The time, the weather and the place", True,
        game_time="Time", weather="Weather", dimension="Dimension", biome="Biome",
    ),
    _category(
        "equipment", "What she holds, wears and carries", False,
        mainhand_item="Main-hand item", offhand_item="Off-hand item",
        inventory_items="Backpack items", armor_items="Equipped armor",
    ),
    _category(
        "user", "What she calls her owner, and the owner's health and gear", False,
        user_name="User name", user_healthy="User health",
        user_mainhand="User main-hand item", user_armor="User equipped armor",
    ),
    _category(
        "status", "Her health, posture, schedule and task", True,
        healthy="Self health", sleep_state="Is sleeping", follow_state="Is following", sitting="Sitting",
        riding="Is riding", schedule="Schedule", activity="Activity", work_task="Work task",
    ),
    _category("effects", "The potion effects on her", False, effects="Self effects"),
    _category(
        "position", "Where she and her owner are, and how bright it is", False,
        self_position="Self position (x, y, z)", user_position="User position (x, y, z)",
        distance_to_user="Distance to user (blocks)", light_level="Light level at self position",
    ),
    _category(
        "nearby_entities", "The creatures around her, with the ids that an attack needs", False,
        nearby_entities="List of nearby living entities with id and distances",
    ),
    _category(
        "teahouse", "The tea that she has brewed (from the Teahouse add-on)", False,
        teahouse_cups="Tea: cups ready",
    ),
)  # fmt: skip

# Id -> summary, and the item that the task's hook puts in her hand.
TASKS: dict[str, tuple[str | None, str | None]] = {
    IDLE: ("Do no work, and put away what she holds", None),
    TLM + "attack": ("Fight up close; needs a sword", "Iron Sword"),
    TLM + "ranged_attack": ("Fight from afar; needs a bow", "Bow"),
    TLM + "crossbow_attack": ("Fight from afar; needs a crossbow", "Crossbow"),
    TLM + "danmaku_attack": ("Fight with danmaku; needs a gohei", "Hakurei Gohei"),
    TLM + "trident_attack": ("Fight by throwing a trident; needs one", "Trident"),
    TLM + "farm": ("Tend the fields: sow, and reap what is ripe", None),
    TLM + "sugar_cane": ("Grow and cut sugar cane", None),
    TLM + "melon": ("Gather ripe melons and pumpkins", None),
    TLM + "cocoa": ("Grow and pick cocoa beans", None),
    TLM + "honey": ("Empty full hives; needs bottles or shears", "Shears"),
    TLM + "grass": ("Weed out grass and flowers", None),
    TLM + "snow": ("Dig snow away", None),
    TLM + "feed": ("Hand her owner food when needed", None),
    TLM + "shears": ("Take wool off sheep; needs shears", "Shears"),
    TLM + "milk": ("Fill buckets at cows; needs a bucket", "Bucket"),
    TLM + "torch": ("Light up dark places; needs torches", "Torch"),
    TLM + "feed_animal": ("Breed animals; with a sword, also thin the herd", "Iron Sword"),
    TLM + "fishing": ("Catch fish; needs a rod", "Fishing Rod"),
    TLM + "extinguishing": ("Put out fires; needs an extinguisher", "Extinguisher"),
    TLM + "board_games": ("Sit down to a board game with her owner", None),
    BREW_TEA: ("Brew tea for later.\n    Needs a teapot.", "Teapot"),
    "teahouse:sweep": (None, None),
}
BREED, HONEY = TLM + "feed_animal", TLM + "honey"
ATTACKS = frozenset(id for id in TASKS if id.endswith(("attack", "feed_animal")))
# What a task reaps, with no tool. The game posts no event for it.
HARVESTS = {TLM + "farm": "Wheat", TLM + "sugar_cane": "Sugar Cane", TLM + "melon": "Melon Slice"}
USES = {"Iron Sword": 250, "Bow": 384, "Crossbow": 465, "Trident": 250, "Shears": 238, "Fishing Rod": 64}
SCHEDULES = ("DAY", "NIGHT", "ALL")


def _tool(name: str, summary: str, argument: str, **schema: object) -> Tool:
    return Tool(name, summary, {"type": "object", "properties": {argument: schema}, "required": [argument]})


TOOLS = (
    _tool("switch_sit", "Have her sit down (true) or get up (false)", "sit", type="boolean"),
    _tool("switch_follow_state", "Have her follow (true) or stay (false)", "follow", type="boolean"),
    _tool(
        "switch_schedule", "Set when she works: DAY is 06:00-18:00, NIGHT is 18:00-06:00, ALL is always",
        "schedule", type="string", enum=list(SCHEDULES),
    ),
    _tool(SERVE_TEA, "Serve tea that she has brewed", "cups", type="integer", minimum=1, maximum=8),
)  # fmt: skip

# What our mod adds to the game's own.
OUR_CATEGORIES = (
    _category(
        "maidlink_details", "Her model, favorability, experience, home; is her owner online", False,
        maidlink_model="Model", maidlink_favorability="Favorability", maidlink_experience="Experience",
        maidlink_home="Home", maidlink_owner_online="Owner online",
    ),
    _category(
        WORK, "Room in her backpack, and the wear of what she holds", False,
        **{FREE_SLOTS: "Free backpack slots", USES_LEFT: "Uses left of main-hand item"},
    ),
    Category(PERSONA, "Her persona", False, (Item(PERSONA, "Persona"),), 60_000),
)  # fmt: skip
_NO_ARGUMENTS = {"type": "object", "properties": {}}
OUR_TOOLS = (
    Tool("come_to_owner", "Teleport her to her owner", _NO_ARGUMENTS),
    Tool("go_home", "Send her back to the home that she had", _NO_ARGUMENTS),
    Tool("check_work", "Say why she is not doing her task", _NO_ARGUMENTS),
)

GAMES_CATALOG = Catalog(CATEGORIES, tuple(Task(id, summary) for id, (summary, _) in TASKS.items()), TOOLS)
CATALOG = Catalog((*CATEGORIES, *OUR_CATEGORIES), GAMES_CATALOG.tasks, (*TOOLS, *OUR_TOOLS))
