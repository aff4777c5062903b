"""`/maid forget`, which says what would go and then waits for the same words with a number."""

from typing import Any

from bridge.base import methods
from bridge.base.errors import MaidlinkError
from bridge.base.words import Phrase, plain
from bridge.chat.commands import line
from bridge.chat.commands.exchange import ADMINS_ONLY, NOT_PAIRED, Exchange, Misuse

_TALK = ("talk", "my talk", "对话", "我的对话")
_WORLD = ("world", "世界")
_WHAT: dict[str, Phrase] = {
    "maid": (
        "女仆 {0}、她的 {2} 条记录和 {3} 条绑定",
        "the maid {0}, with her entries ({2}) and bindings ({3})",
    ),
    "talk": ("玩家 {0} 在游戏里的对话，共 {2} 条", "the talk of {0} in the game, with all its entries ({2})"),
    "world": (
        "世界 {0}、那里的 {1} 位女仆、{2} 条记录、{3} 条绑定和 {4} 个配对",
        "the world {0}, with its maids ({1}), entries ({2}), bindings ({3}) and pairings ({4})",
    ),
}
_SURE = (
    "这会永久删除{}。确定的话，请发送：\n/maid.forget {} 确认 {}",
    "That would erase for good {}. If so, send:\n/maid.forget {} confirm {}",
)
_WRONG_NUMBER = ("确认的数字不对，什么都没有删除。\n", "That is not the number, so nothing was erased.\n")
_DONE = (
    "已删除{}。备份和机器人自己的聊天记录不受影响。",
    "Erased {}. Backups and the bot's own history remain.",
)
_REFUSALS: dict[str, Phrase] = {
    "admins_only": ADMINS_ONLY,
    "unpaired": NOT_PAIRED,
    "still_here": ("她还在世界里，不能删除。", "She is still in the world, so she cannot be erased."),
    "still_open": ("这个世界正开着，不能删除。", "That world is open, so it cannot be erased."),
    "no_maid": (
        "你没有叫这个名字的女仆。请写全名。",
        "No maid of yours has that name. Give the whole of it.",
    ),
    "no_world": ("没有这个世界。可以删除的：{}", "There is no such world. These can be erased: {}"),
    "several_maids": (
        "有多位女仆叫这个名字，请改用其中一个：{}",
        "Several maids have that name. Give one of: {}",
    ),
}


def _targets(given: list[str]) -> list[dict[str, Any]]:
    """A name is tried as typed, and then without brackets and punctuation."""
    if line.keyword(*given) in _TALK:
        return [{"talk": True}]
    key, named = ("world", given[1:]) if line.keyword(*given[:1]) in _WORLD else ("maid", given)
    if not line.bare(*named) or any(word.startswith(line.MENTION) for word in named):
        raise Misuse(*named)
    return [{key: name} for name in dict.fromkeys((" ".join(named), line.bare(*named)))]


async def forget(exchange: Exchange, given: list[str]) -> str:
    named, confirmed = line.without_last(given[:-1])
    named, number = (named, line.bare(given[-1])) if confirmed else (line.without_last(given)[0], None)
    for target in (targets := _targets(named)):
        request = methods.Forget(
            confirm=number or None, admin=exchange.request.admin, **target, **exchange.sender
        )
        try:
            result = await exchange.ask(request)
            break
        except MaidlinkError as error:
            data: dict[str, Any] = error.data
            if data.get("reason") not in _REFUSALS:
                raise
            if target is targets[-1] or data["kind"] != "not_found":
                choices = exchange.words.joined(map(plain, data.get("ids") or data.get("worlds") or ["-"]))
                raise exchange.refusal(_REFUSALS[data["reason"]], choices) from None
    counts = result["maids"], result["entries"], result["bindings"], result["pairings"]
    what = exchange.say(_WHAT[result["what"]], plain(result["name"]), *counts)
    if result["done"]:
        return exchange.say(_DONE, what)
    question = exchange.say(_SURE, what, exchange.shown(*named), result["confirm"])
    return exchange.say(_WRONG_NUMBER) + question if number else question
