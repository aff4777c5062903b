"""Methods that make a chat's turn."""

import logging

import trio

from bridge.base import methods
from bridge.base.errors import StoreError
from bridge.base.methods.results import TurnResult, WakeResult
from bridge.base.text import inline, listed
from bridge.chat.mentions import named_in
from bridge.chat.turn_text import Block, plugin_block, turn_text, with_last_line, within_budget
from bridge.handlers.maids import maids_that_fit, roster_line
from bridge.handlers.service import Service
from bridge.journal.news import Report
from bridge.maids.caller import Asker, Caller
from bridge.maids.directory import MaidRecord
from bridge.maids.naming import Handles
from bridge.maids.roster import urgency
from bridge.plugins import AgentCtx, recent

log = logging.getLogger(__name__)

MAX_PLUGIN_MAIDS = 100
MAX_OWN_NAMED = 8
NOT_NAMED = 2  # After the ranks of `named_in`.


async def turn(service: Service, caller: Caller, request: methods.Turn) -> TurnResult:
    def subjects() -> list[MaidRecord]:
        if request.maid is None:
            return maids_that_fit(service, caller, request.chat, request.owner, None)
        asker = Asker(caller, None, request.player)
        return [service.chooser.pick(asker, request.maid, request.server, request.owner).her]

    sleepers = service.host.sleepers(caller.chat_prefix + request.chat)
    blocks, news = await _blocks_before(service, caller, request, subjects())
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
    news.mark_told()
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


async def _blocks_before(
    service: Service, caller: Caller, request: methods.Turn, maids: list[MaidRecord]
) -> tuple[list[Block], Report]:
    """The plugins' blocks and then the news, which are made at the same time."""
    for_plugins = tuple(service.contexts.for_plugins(her) for her in maids[:MAX_PLUGIN_MAIDS])
    ctx, texts = AgentCtx(caller.chat_prefix + request.chat, for_plugins), []

    async def inject() -> None:
        texts.extend(await service.host.inject(ctx, service.config.plugins.timeout))

    async with trio.open_nursery() as nursery:
        nursery.start_soon(inject)
        news = await _news(service, caller, request.chat, maids[0] if request.maid else None)
    if news.text:
        texts.append((recent.plugin, news.text))
    return [plugin_block(plugin.name, plugin.module_name, text) for plugin, text in texts], news


async def _news(service: Service, caller: Caller, chat: str, her: MaidRecord | None) -> Report:
    """News that cannot be read in time is not marked as told, so a later turn has it."""
    if not (listed_as := service.host.built_in):
        return Report()
    started, problem = trio.current_time(), "the store took too long"
    listed_as.calls += 1
    try:
        with trio.move_on_after(service.config.plugins.timeout):
            return await service.news.report(caller, chat, her)
    except StoreError as error:
        problem = str(error)
    finally:
        listed_as.seconds += trio.current_time() - started
    listed_as.failures, listed_as.last_error = listed_as.failures + 1, problem
    log.warning("a turn goes without its news: %s", problem)
    return Report()


def _chat_blocks(
    service: Service,
    caller: Caller,
    request: methods.Turn,
    maids: list[MaidRecord],
    handles: Handles,
    budget: int,
) -> tuple[list[Block], list[MaidRecord]]:
    def full(number: int) -> Block | None:
        her = maids[number]
        if her.is_dead or (request.brief and len(maids) > 1 and mention(her) == NOT_NAMED):
            return None
        handle, owner = handles.of(her), service.players.owner_name(her.maid)
        lines = [
            f"- Maid: {handle}",
            owner and f"- Owner: {inline(owner, 40)}",
            service.contexts.read(her)["text"],
        ]
        return Block("context", handle, "\n".join(filter(None, lines)))

    named = (
        named_in(request.message, (name for her in maids for name in (her.maid.name, *her.aliases)))
        if len(maids) > 1
        else {}
    )
    speaker = service.players.find(caller, request.player)

    def mention(her: MaidRecord) -> int:
        return min(named.get(name, NOT_NAMED) for name in (her.maid.name, *her.aliases))

    def priority(number: int) -> tuple[int, bool, tuple[int, float]]:
        her = maids[number]
        return mention(her), her.owner != speaker, urgency(her.maid, her.departure)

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
