"""What people call the game's tasks, schedules and categories. A dedicated server sends only the ids."""

from protocol.messages import QUERY_CONTEXT, SWITCH_TASK, Tool

NAMESPACE = "touhou_little_maid"
SWITCH_SIT = "switch_sit"
SWITCH_FOLLOW = "switch_follow_state"
SWITCH_SCHEDULE = "switch_schedule"
# Our mod adds these three.
COME = "come_to_owner"
GO_HOME = "go_home"
CHECK_WORK = "check_work"
_KNOWN_TOOLS = (
    SWITCH_TASK,
    QUERY_CONTEXT,
    SWITCH_SIT,
    SWITCH_FOLLOW,
    SWITCH_SCHEDULE,
    COME,
    GO_HOME,
    CHECK_WORK,
)
# The game's own words say only that she stops following.
_FOLLOW_MEANS = (
    "follow=true makes her follow her owner. follow=false makes her stay, and moves her home to where she "
    "stands, unless a compass has set it. It does not send her back to her old home."
)

# The id's path -> its Chinese and English names on the game's screens, and everyday words for it.
# A word belongs here only if it can mean nothing else. Case, spaces and underscores do not count.
_TASKS = {
    "idle": ("空闲", "Idle", "空閒 待机 待命 闲着 休息 停工 停止工作 rest resting idling stop_working"),
    "attack": ("攻击", "Attack", "攻擊 打怪 杀怪 战斗 戰鬥 近战 打架 attacking fight fighting combat melee"),
    "ranged_attack": ("弓兵", "Bow", "弓 弓箭 弓箭手 射箭 远程攻击 archer archery bow_attack ranged"),
    "crossbow_attack": ("弩兵", "Crossbow", "弩 弩箭 弩手 十字弩"),
    "danmaku_attack": ("弹幕攻击", "Danmaku", "弹幕 彈幕 彈幕攻擊"),
    "trident_attack": ("三叉戟攻击", "Trident", "三叉戟 三叉戟攻擊"),
    "farm": ("农场", "Farm", "農場 种地 種地 种田 種田 种菜 收菜 耕地 耕种 务农 农活 farming farmer crops"),
    "sugar_cane": ("甘蔗", "Sugarcane", "种甘蔗 收甘蔗 砍甘蔗 sugar_canes"),
    "melon": ("瓜类", "Melon", "瓜類 西瓜 南瓜 种瓜 收瓜 摘瓜 melons watermelon pumpkin pumpkins"),
    "cocoa": ("可可", "Cocoa", "可可豆 种可可 收可可 cocoa_beans"),
    "honey": ("采蜜", "Honey", "採蜜 蜂蜜 采蜂蜜 收蜂蜜 养蜂 bees beekeeping"),
    "grass": ("花草", "Grass", "除草 割草 拔草 采花 weeding mow mowing flowers"),
    "snow": ("清雪", "Snow", "扫雪 掃雪 铲雪 除雪 clear_snow shovel_snow"),
    "feed": ("喂食", "Feed", "餵食 喂我 喂饭 喂主人 feeding feed_me feed_owner"),
    "shears": ("剪刀", "Shears", "剪毛 剪羊毛 薅羊毛 shear shearing shear_sheep wool"),
    "milk": ("牛奶", "Milk", "挤奶 擠奶 挤牛奶 milking milk_cows"),
    "torch": ("火把", "Torch", "插火把 放火把 照明 torches place_torches lighting"),
    "feed_animal": ("繁殖动物", "Breed", "繁殖動物 繁殖 养殖 喂动物 breeding breed_animals feed_animals"),
    "fishing": ("钓鱼", "Fishing", "釣魚 垂钓 捕鱼 fish"),
    "extinguishing": ("灭火", "Extinguishing", "滅火 救火 消防 extinguish firefighting put_out_fires"),
    "board_games": ("游戏", "Games", "遊戲 下棋 玩游戏 桌游 五子棋 board_game chess gomoku play_games"),
    "gun_attack": ("枪械", "Gun", "槍械 枪 开枪 枪手 guns"),
}
TASKS = {f"{NAMESPACE}:{path}": row for path, row in _TASKS.items()}
SCHEDULES = {
    "DAY": ("白班", "Day Shift", "白天 日班 白天工作 daytime days"),
    "NIGHT": ("夜班", "Night Shift", "晚上 夜晚 夜间 晚班 晚上工作 nighttime nights"),
    "ALL": ("全天", "All Day", "全天候 全日 整天 全天工作 24小时 always 24h 24/7 all_the_time"),
}
CATEGORY_WORDS = {
    "world": "世界 时间 天气 维度 群系 time weather",
    "equipment": "装备 背包 物品 物品栏 手持 护甲 inventory backpack items armor armour gear",
    "user": "主人 玩家 owner player master",
    "status": "状态 血量 生命值 state health",
    "effects": "效果 药水效果 状态效果 effect potions potion_effects status_effects buffs",
    "maidlink_details": "详情 好感 好感度 经验 模型 家 details favor favour favourability affection",
    "maidlink_work": "空位 背包空位 耐久 耐久度 free_slots room durability wear",
    "maidlink_persona": "人设 设定 性格 personality character",
    "position": "位置 坐标 location coordinates",
    "nearby_entities": "附近 周围 附近生物 附近实体 nearby entities mobs nearby_mobs surroundings",
}
# These are often taken for tasks. They only let a refusal name the right tool.
TOOL_WORDS = {
    SWITCH_SIT: "坐 坐下 站起来 起立 起来 sit sitting sit_down stand stand_up",
    SWITCH_FOLLOW: "跟随 跟着我 跟我走 别跟着 follow following follow_me stay",
    COME: "过来 来 回来 召回 传送 come come_here teleport summon recall",
    GO_HOME: "回家 回家去 回家吧 home return_home back_home",
    SWITCH_SCHEDULE: "日程 作息 schedule shift",
}
TRUE_WORDS = frozenset({"true", "yes", "on", "1", "是", "对", "开", "真"})
FALSE_WORDS = frozenset({"false", "no", "off", "0", "否", "不", "关", "假"})


def summary_of(tool: Tool) -> str:
    return _FOLLOW_MEANS if tool.name == SWITCH_FOLLOW else tool.summary


def is_from_add_on(tool: str) -> bool:
    return tool not in _KNOWN_TOOLS
