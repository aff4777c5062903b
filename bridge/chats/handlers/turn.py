"""Methods that make a chat's turn."""

from collections.abc import Callable

from bridge import methods
from bridge.chats.mentions import named_in
from bridge.chats.turn_text import Block, plugin_block, turn_text, with_last_line, within_budget
from bridge.maids.caller import Asker, Caller
from bridge.maids.directory import MaidRecord
from bridge.maids.handlers import roster_line
from bridge.maids.naming import Handles
from bridge.maids.roster import urgency
from bridge.methods.results import TurnResult, WakeResult
from bridge.plugins import AgentCtx
from bridge.service.service import Service
from bridge.text import inline, listed

MAX_PLUGIN_MAIDS = 100
MAX_OWN_NAMED = 8


async def turn(service: Service, caller: Caller, request: methods.Turn) -> TurnResult:
    def subjects() -> list[MaidRecord]:
        if request.maid is None:
            return service.chats.maids(caller, request.chat)
        return [service.chooser.choose(Asker(caller, None, request.player), request.maid, request.server)]

    sleepers = service.host.sleepers(caller.chat_prefix + request.chat)
    blocks, news_delivered = await _plugin_blocks(service, caller, request, subjects())
    maids = subjects()  # Again, since time has passed.
    handles = Handles(service.chooser, caller, maids)
    speaker = _speaker_line(service, caller, request.player, maids, handles)
    if request.maid is None:
        budget = (
            service.config.budget - sum(block.cost for block in blocks) - (len(speaker) + 1 if speaker else 0)
        )
        contexts, shown = _chat_blocks(service, caller, request, maids, handles, budget)
    else:
        text = service.contexts.read(maids[0])["text"]
        contexts, shown = [Block("context", handles.of(maids[0]), text)] if text else [], maids
    blocks += with_last_line(contexts, speaker) if speaker else contexts
    news_delivered()
    return {
        "text": turn_text(blocks, request.message),
        "blocks": [{"kind": block.kind, "name": block.name, "text": block.text} for block in blocks],
        "maids": [her.summary() for her in shown],
        "left_out": len(maids) - len(shown),
        "sleeping": [
            {"module_name": each.module_name, "name": each.name, "brief": inline(each.sleep_brief)}
            for each in sleepers
        ],
    }


async def _plugin_blocks(
    service: Service, caller: Caller, request: methods.Turn, maids: list[MaidRecord]
) -> tuple[list[Block], Callable[[], None]]:
    """The blocks, and what to call when the turn is sure to carry them."""
    offered: list[tuple[str, Callable[[], None]]] = []

    async def news() -> str:
        offered.append(await service.recent.news(caller, request.chat, maids[0] if request.maid else None))
        return offered[-1][0]

    for_plugins = tuple(service.contexts.for_plugins(her) for her in maids[:MAX_PLUGIN_MAIDS])
    ctx = AgentCtx(caller.chat_prefix + request.chat, for_plugins, news)
    injected = await service.host.inject(ctx, service.config.plugins.timeout)
    carried = (
        delivered for text, delivered in offered if not text or any(text == each for _, each in injected)
    )
    blocks = [plugin_block(plugin.name, plugin.module_name, text) for plugin, text in injected]
    return blocks, next(carried, lambda: None)


def _chat_blocks(
    service: Service,
    caller: Caller,
    request: methods.Turn,
    maids: list[MaidRecord],
    handles: Handles,
    budget: int,
) -> tuple[list[Block], list[MaidRecord]]:
    def full(number: int) -> Block | None:
        if (her := maids[number]).is_dead:
            return None
        handle, owner = handles.of(her), service.players.owner_name(her.maid)
        lines = [
            f"- Maid: {handle}",
            owner and f"- Owner: {inline(owner, 40)}",
            service.contexts.read(her)["text"],
        ]
        return Block("context", handle, "\n".join(filter(None, lines)))

    named = named_in(request.message, (her.maid.name for her in maids)) if len(maids) > 1 else {}
    speaker = service.players.find(caller, request.player)

    def priority(number: int) -> tuple[int, bool, tuple[int, float]]:
        her = maids[number]
        return named.get(her.maid.name, 2), her.owner != speaker, urgency(her.maid, her.departure)

    by_priority = sorted(range(len(maids)), key=priority)
    blocks, shown = within_budget(
        by_priority, full, lambda number: roster_line(service, maids[number], handles), budget
    )
    return blocks, [maids[number] for number in shown]


def _speaker_line(
    service: Service, caller: Caller, player: str | None, maids: list[MaidRecord], handles: Handles
) -> str:
    if player is None:
        return ""
    uuid = service.players.find(caller, player)
    own = [her for her in maids if her.owner == uuid]
    # The name as we know it would tell a narrowed client of players whose maids it does not see.
    name = inline((service.players.name(uuid) if own or not caller.narrowed else None) or player, 40)
    if not own:
        return f"- Speaker: {name}, who owns none of these maids"
    more = f" and {len(own) - MAX_OWN_NAMED} more" if len(own) > MAX_OWN_NAMED else ""
    return f"- Speaker: {name}, who owns {listed(map(handles.of, own[:MAX_OWN_NAMED]))}{more}"


def wake(service: Service, caller: Caller, request: methods.Wake) -> WakeResult:
    service.host.wake(caller.chat_prefix + request.chat, request.plugin, request.turns)
    return {"plugin": request.plugin, "turns": request.turns}
