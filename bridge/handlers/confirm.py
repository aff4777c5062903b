"""Tells a group what its model has done with an owner's rights, and runs the rest on his word."""

from functools import partial

from bridge.base import methods
from bridge.base.jsontext import dumps
from bridge.base.methods import Confirmed
from bridge.base.words import Words, plain
from bridge.chat import outcome_words
from bridge.chat.confirmations import CONFIRM_WITHIN, Held, ModelRequest
from bridge.game.schemas.game_words import is_from_add_on
from bridge.handlers.calls import run_together, summary
from bridge.handlers.later import run_held
from bridge.handlers.service import Service
from bridge.maids.asker import Asker
from protocol.codes import ACCEPTED, Code
from protocol.messages import SAY

MAX_ARGUMENTS_SHOWN = 300
_RECEIPT = ("[以 {} 的名义] {}", "[In the name of {}] {}")
_CANCELLED = ("已取消预约 {}", "cancelled the order {}")
_WAITS = (
    "还没有执行：{0}。{1} 请在 {2} 分钟内发送 /maid.ok {3} 确认；不是你要求的就不用理会。",
    "Not done yet: {0}. {1}, send /maid.ok {3} within {2} min to confirm, if it was you who asked.",
)


def tell_the_chat(service: Service, asker: Asker, model: ModelRequest) -> str:
    """In our own words, since the model's may be a stranger's. Gives the notice of what waits."""
    if asker.chat_key is None:
        return ""
    words, owner = service.bots.words(asker.caller.chat_prefix), plain(asker.player or "", 40)
    for tool, results in model.done.items():
        if ran := [each for each in results if each["code"] in (*ACCEPTED, Code.UNKNOWN)]:
            receipt = words.say(_RECEIPT, owner, outcome_words.outcomes(words, tool, ran))
            service.outbox.post(asker.chat_key, receipt)
    for order in () if asker.private else model.cancelled:
        gone = words.say(_CANCELLED, outcome_words.order_line(words, order))
        service.outbox.post(asker.chat_key, words.say(_RECEIPT, owner, gone))
    if not model.held:
        return ""
    number = service.confirmations.add(asker, model.held)
    notice = words.say(_WAITS, _what_waits(words, model.held), owner, round(CONFIRM_WITHIN / 60), number)
    service.outbox.post(asker.chat_key, notice)
    return notice


def _what_waits(words: Words, calls: list[Held]) -> str:
    """He must not confirm blindly, so it has all the arguments. This chat's own model wrote them."""
    by_request: dict[str, list[str]] = {}
    for each in calls:
        request = outcome_words.request(words, each.tool, each.args, each.result.get("when"))
        if each.args and each.tool != SAY and (is_from_add_on(each.tool) or len(each.args) > 1):
            request += f" {plain(dumps(each.args), MAX_ARGUMENTS_SHOWN)}"
        by_request.setdefault(request, []).extend(map(plain, each.names.values()))
    return words.joined(words.named(words.joined(names), request) for request, names in by_request.items())


async def confirm(service: Service, asker: Asker, request: methods.Confirm) -> Confirmed:
    asker.caller.need_control()
    calls = service.confirmations.take(asker, request.number)
    runs = [partial(run_held, service, asker, each) for each in calls]
    results = await run_together([each.result for each in calls], runs)
    names = [", ".join(map(plain, each.names.values())) for each in calls]
    by_plugin = calls[0].tool in service.host.tools
    return {"text": summary(names, results, by_plugin), "results": results, "tool": calls[0].tool}
