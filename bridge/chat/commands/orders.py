"""`/maid at`, `/maid orders` and `/maid cancel`."""

from bridge.base import methods
from bridge.base import when as whens
from bridge.base.errors import Invalid
from bridge.chat.commands import line
from bridge.chat.commands.exchange import Exchange, Misuse
from bridge.chat.commands.selection import reference, select
from bridge.chat.outcome_words import order_line

MAX_WHEN_WORDS = 4
MAX_SHOWN = 30

_NO_TIME = (
    "没看懂时间。可以写：加载、10分钟、20:00、天亮、天黑、重伤、复活、背包满、工具坏、上线；前面加“每”表示重复。\n"
    "例如：/maid.at 天亮 工作 种地 灵梦",
    "That is no time. There are: loaded, 10m, 20:00, dawn, dusk, hurt, revived, backpack_full, tool_broke "
    "and login, and every in front repeats it.\nFor example: /maid.at dawn task farm Reimu",
)
_BAD_DELAY = (
    "最多只能预约 7 天以内；重复的预约至少间隔 1 分钟。",
    "A delay must be under 7 days, and an order repeats once a minute at most.",
)
_NONE = ("没有等待中的预约。", "No order waits.")
_MORE = ("还有 {} 条；写上女仆的名字可以只看她的。", "There are {} more. Name a maid to see only hers.")
_CANCELLED = ("已取消：{}", "Cancelled: {}")
REFUSALS = {
    "no_order": (
        "没有这条预约。/maid.orders 会列出现有的。",
        "There is no such order. /maid.orders lists them.",
    ),
    "not_giver": ("只有预约的人或她的主人可以取消。", "Only its giver or her owner may cancel it."),
    "under_way": (
        "这条预约正在执行。如果它是重复的，请稍后再取消。",
        "That order is being carried out right now. If it repeats, cancel it in a moment.",
    ),
}


def when_and_command(exchange: Exchange, given: list[str]) -> tuple[str, list[str]]:
    """The time may have several words, as in `every 10 minutes`."""
    for size in range(min(MAX_WHEN_WORDS, len(given) - 1), 0, -1):
        try:
            return str(whens.parse(line.bare(line.as_sentence(given[:size])))), given[size:]
        except Invalid as error:
            if error.data["reason"] == "bad_delay":
                raise exchange.refusal(_BAD_DELAY) from None
    raise exchange.refusal(_NO_TIME)


async def at(exchange: Exchange, given: list[str]) -> str:
    """`reply` takes the time off the line and runs the command behind it. So this is an `at` too many."""
    raise Misuse(*given)


async def show(exchange: Exchange, given: list[str]) -> str:
    named = (await select(exchange, given, to_read=True)).rows if line.bare(*given) else None
    maids = [None] if named is None else list(map(reference, named))
    found = [await exchange.ask(methods.Orders(maid=each, **exchange.sender)) for each in maids]
    rows = sorted((row for each in found for row in each["orders"]), key=lambda row: row["order"])
    lines = [order_line(exchange.words, row) for row in rows[:MAX_SHOWN]]
    if more := len(rows) - len(lines) + sum(each["more"] for each in found):
        lines.append(exchange.say(_MORE, more))
    return "\n".join(lines) or exchange.say(_NONE)


async def cancel(exchange: Exchange, given: list[str]) -> str:
    if not (number := line.number(*given)):
        raise Misuse(*given)
    [gone] = (await exchange.ask(methods.Cancel(order=number, **exchange.sender)))["orders"]
    return exchange.say(_CANCELLED, order_line(exchange.words, gone))
