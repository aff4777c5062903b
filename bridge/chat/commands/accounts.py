"""The commands that say which player an account is."""

from bridge.base import methods
from bridge.base.text import name_key
from bridge.base.words import Phrase, plain
from bridge.chat.commands import line
from bridge.chat.commands.exchange import Exchange, Misuse
from bridge.game import names

# The advice, taken literally.
_PLACEHOLDERS = ("name", "player", "code", "游戏名", "你的游戏名", "玩家", "玩家名", "配对码")
_HOW = (
    "请发送 /maid.pair 加上你在游戏里的名字，如 /maid.pair Steve。我会给你一个配对码，你再把它输入到游戏里。",
    "Send /maid.pair and your name in the game, as in /maid.pair Steve. You get a code to type in the game.",
)
_CODE = (
    "请在 {0} 分钟内以 {1} 的身份在游戏里输入：\n/maidlink pair {2}\n这个配对码只有 {1} 能用。",
    "Within {0} min, type this in the game as {1}:\n/maidlink pair {2}\nThe code works only for {1}.",
)
_NOT_HIS = (
    "只有机器人的管理员可以解除别人的配对。解除你自己的，请只发送 /maid.unpair。",
    "Only the bot's admins may unpair others. For yourself, send /maid.unpair alone.",
)
_UNPAIRED = ("{} 已解除和玩家 {} 的配对。", "{} is no longer paired with the player {}.")
_STILL_HERE = (
    "管理员建立的绑定仍让本聊天看到他的女仆，管理员可以用 /maid.unbind 解除。",
    "An admin's binding still shows his maids to this chat. An admin can undo it with /maid.unbind.",
)
_STILL_ELSEWHERE = (
    "管理员建立的绑定仍让另外 {} 个聊天看到他的女仆。",
    "An admin's binding still shows his maids to other chats ({}).",
)
# The reasons for which `pair` and `unpair` refuse.
REFUSALS: dict[str, Phrase] = {
    "is_code": (
        "配对码要在游戏里输入：/maidlink pair 配对码。",
        "A code is typed in the game: /maidlink pair CODE.",
    ),
    "no_game": ("现在连不上游戏，请开着游戏再试。", "No game is connected. Try again while it runs."),
    "old_jar": (
        "游戏里的 maidlink 模组太旧，不能配对。请管理员重新运行 maidlink setup，再重启游戏。",
        "The game's jar is too old to pair. The admin must run maidlink setup again, and restart the game.",
    ),
    "maidbridge": (
        "MaidBridge 不能配对。请管理员把你的账号写进插件配置的 players。",
        "MaidBridge cannot pair. The admin can list your account in the plugin's setting players.",
    ),
    "not_paired": ("没有这样的配对，所以什么都没变。", "There is no such pairing, so nothing has changed."),
    "listed": (
        "插件配置的 players 里写着这个账号，只有管理员能在那里去掉。",
        "The plugin's setting players lists that account. Only an admin can take it out, there.",
    ),
}


async def pair(exchange: Exchange, given: list[str]) -> str:
    request, given = exchange.request, [word for word in given if line.bare(word)]
    if line.keyword(*given[:1]) in _PLACEHOLDERS:
        given = given[1:]
    if not given:
        raise exchange.refusal(_HOW)
    if len(given) > 1 or exchange.mentioned(given[0]):
        raise Misuse(*given)
    asked = methods.Pair(player=line.player_name(given[0]), nickname=request.nickname, **exchange.sender)
    code = await exchange.ask(asked)
    return exchange.say(_CODE, round(code["seconds"] / 60), plain(code["player_name"], 40), code["code"])


async def _whom(exchange: Exchange, given: list[str]) -> methods.Unpair:
    """By a mention, by an account as `/maid bindings` shows it, or by the player's name."""
    own = methods.Unpair(account=exchange.request.account)
    if not (given := [word for word in given if line.bare(word)]):
        return own
    if len(given) > 1:
        raise Misuse(*given[1:])
    name = member["account"] if (member := exchange.mentioned(given[0])) else line.player_name(given[0])
    if exchange.request.admin:
        return methods.Unpair(account=name) if member or ":" in name else methods.Unpair(player=name)
    his = [
        each["player_name"]
        for each in await exchange.ask(methods.Pairings())
        if each["account"] == own.account
    ]
    if name != own.account and {name_key(name)} != set(map(name_key, his)):
        raise exchange.refusal(_NOT_HIS)
    return own


async def unpair(exchange: Exchange, given: list[str]) -> str:
    result, lines = await exchange.ask(await _whom(exchange, given)), []
    for each in result["unpaired"]:
        player = names.player(exchange.words, each["player_name"], each["player"])
        lines.append(exchange.say(_UNPAIRED, plain(each["nickname"] or each["account"]), player))
    if exchange.request.chat in result["still_bound"]:
        lines.append(exchange.say(_STILL_HERE))
    if others := set(result["still_bound"]) - {exchange.request.chat}:
        lines.append(exchange.say(_STILL_ELSEWHERE, len(others)))
    if result["listed"]:
        lines.append(exchange.say(REFUSALS["listed"]))
    return "\n".join(dict.fromkeys(lines))
