"""Chinese names for what TLM's tasks gather, and for the tools that they wear out."""

_ROWS = (
    # Farming, and what she cuts or digs.
    "wheat 小麦 wheat_seeds 小麦种子 carrot 胡萝卜 potato 马铃薯 poisonous_potato 毒马铃薯 beetroot 甜菜根",
    "beetroot_seeds 甜菜种子 nether_wart 下界疣 sugar_cane 甘蔗 melon 西瓜 melon_slice 西瓜片 pumpkin 南瓜",
    "melon_seeds 西瓜种子 pumpkin_seeds 南瓜种子 cocoa_beans 可可豆 sweet_berries 甜浆果 apple 苹果",
    "snowball 雪球 snow 雪 snow_block 雪块 grass 草 short_grass 矮草丛 fern 蕨 dandelion 蒲公英 poppy 虞美人",
    "blue_orchid 兰花 allium 绒球葱 azure_bluet 蓝花美耳草 oxeye_daisy 滨菊 cornflower 矢车菊",
    "lily_of_the_valley 铃兰 sunflower 向日葵 lilac 丁香 rose_bush 玫瑰丛 peony 牡丹 red_tulip 红色郁金香",
    "orange_tulip 橙色郁金香 white_tulip 白色郁金香 pink_tulip 粉红色郁金香 torchflower 火把花",
    # Animals.
    "honeycomb 蜜脾 honey_bottle 蜂蜜瓶 milk_bucket 奶桶 bucket 铁桶 egg 鸡蛋 feather 羽毛 leather 皮革",
    "beef 生牛肉 porkchop 生猪排 mutton 生羊肉 chicken 生鸡肉 rabbit 生兔肉 rabbit_hide 兔子皮",
    "red_mushroom 红色蘑菇 brown_mushroom 棕色蘑菇 glass_bottle 玻璃瓶",
    # Fishing.
    "cod 生鳕鱼 salmon 生鲑鱼 tropical_fish 热带鱼 pufferfish 河豚 enchanted_book 附魔书 name_tag 命名牌",
    "nautilus_shell 鹦鹉螺壳 saddle 鞍 lily_pad 睡莲 bowl 碗 stick 木棍 potion 药水 ink_sac 墨囊",
    "tripwire_hook 绊线钩 bamboo 竹子 leather_boots 皮革靴子",
    # Fighting.
    "rotten_flesh 腐肉 bone 骨头 arrow 箭 string 线 spider_eye 蜘蛛眼 gunpowder 火药 ender_pearl 末影珍珠",
    "slime_ball 黏液球 blaze_rod 烈焰棒 magma_cream 岩浆膏 ghast_tear 恶魂之泪 phantom_membrane 幻翼膜",
    "iron_ingot 铁锭 copper_ingot 铜锭 gold_ingot 金锭 gold_nugget 金粒 emerald 绿宝石 coal 煤炭",
    "redstone 红石粉 glowstone_dust 荧石粉 sugar 糖 torch 火把",
    # Tools.
    "bow 弓 crossbow 弩 trident 三叉戟 shears 剪刀 fishing_rod 钓鱼竿 shield 盾牌",
)
_COLOURS = (
    "white 白色 orange 橙色 magenta 品红色 light_blue 淡蓝色 yellow 黄色 lime 黄绿色 pink 粉红色 gray 灰色 "
    "light_gray 淡灰色 cyan 青色 purple 紫色 blue 蓝色 brown 棕色 green 绿色 red 红色 black 黑色"
)
_MATERIALS = "wooden 木 stone 石 iron 铁 golden 金 diamond 钻石 netherite 下界合金"
_TOOLS = "sword 剑 axe 斧 hoe 锄 shovel 锹 pickaxe 镐"


def _pairs(text: str) -> list[tuple[str, str]]:
    words = text.split()
    return list(zip(words[::2], words[1::2], strict=True))


# By the id without `minecraft:`.
ITEMS = {
    **dict(_pairs(" ".join(_ROWS))),
    **{f"{colour}_wool": f"{name}羊毛" for colour, name in _pairs(_COLOURS)},
    **{
        f"{material}_{tool}": made_of + name
        for material, made_of in _pairs(_MATERIALS)
        for tool, name in _pairs(_TOOLS)
    },
}
