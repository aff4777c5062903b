"""Methods that make a chat's turn."""

import logging
from collections.abc import Collection

import trio

from bridge.base import methods
from bridge.base.errors import StoreError
from bridge.base.jsontext import dumps
from bridge.base.methods import TurnResult, WakeResult
from bridge.base.text import inline, is_part, listed, name_key
from bridge.chat.mentions import named_in
from bridge.chat.turn_text import Block, plugin_block, turn_text, with_last_line, within_budget
from bridge.handlers.maids import maids_that_fit, roster_line
from bridge.handlers.service import Service
from bridge.journal.news import Report
from bridge.maids.asker import Asker
from bridge.maids.directory import MaidRecord
from bridge.maids.naming import Handles
from bridge.maids.roster import RosterLine, urgency
from bridge.plugins import AgentCtx, recent
from protocol.messages import PERSONA

log = logging.getLogger(__name__)

MAX_PLUGIN_MAIDS = 100
MAX_OWN_NAMED = 8
MAX_PERSONA = 1500
NOT_NAMED = 2  # After the ranks of `named_in`.


async def turn(service: Service, asker: Asker, request: methods.Turn) -> TurnResult:
    def subjects() -> list[MaidRecord]:
        if request.maid is None:
            return maids_that_fit(service, asker, request.owner, None)
        pick = service.chooser.pick
        return [pick(asker, request.maid, request.server, request.owner, beyond_chat=True).her]

    chat, maids = asker.caller.chat_prefix + request.chat, subjects()
    service.chat_settings.note_private(asker)
    if asker.account and request.nickname:
        service.pairings.note_nickname(chat, asker.account, request.nickname)
    if (request.brief or asker.account) and not (maids or service.bindings.of_chat(chat)):
        # A bot asks in every chat that it is in, and most have nothing to do with us.
        text = turn_text([], request.message)
        return {"text": text, "blocks": [], "maids": [], "left_out": 0, "sleeping": [], "notes": []}
    sleepers = service.host.sleepers(chat)
    blocks, news = await _blocks_before(service, asker, request, maids)
    maids = subjects()  # Again, since time has passed.
    handles = Handles(service.chooser, asker.caller, maids)
    speaker = _speaker_line(service, asker, maids, handles)
    members = _members_named(service, asker, request.message, maids)
    if request.maid is None:
        budget = (
            service.config.budget - sum(block.cost for block in blocks) - (len(speaker) + 1 if speaker else 0)
        )
        contexts, shown = _chat_blocks(service, asker, request, maids, handles, budget, members.values())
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
        "notes": _notes(service, asker, maids, members),
    }


def _members_named(service: Service, asker: Asker, message: str, maids: list[MaidRecord]) -> dict[str, str]:
    """Those owners of these maids whose nicknames are in the message: their UUIDs, by nickname."""
    owners, said = {her.owner for her in maids}, name_key(message[:256])
    members = service.askers.members(asker).items()
    return {
        nickname: uuid for nickname, uuid in members if uuid in owners and is_part(name_key(nickname), said)
    }


def _notes(service: Service, asker: Asker, maids: list[MaidRecord], members: dict[str, str]) -> list[str]:
    """What a bot puts after the blocks. Unlike them, these are instructions."""
    notes = [
        f"The member {dumps(inline(nickname, 40))} is the player "
        f"{inline(service.players.name(uuid) or uuid, 40)}."
        for nickname, uuid in list(members.items())[:MAX_OWN_NAMED]
    ]
    if not maids:
        notes.append("No maid has been seen yet.")
    if her := service.rights.spoken_to(asker):
        notes.append(
            f"For this reply you are the maid {inline(her.maid.name, 60)}, speaking to "
            f"{inline(asker.player or '', 40)} in the game. Only he sees it. "
            "Use his language and a sentence or two of plain text."
        )
        if persona := her.maid.values.get(PERSONA):
            notes.append(f"Her persona: {inline(persona, MAX_PERSONA)}")
    elif asker.account and not asker.identities:
        prefix = service.bots.words(asker.caller.chat_prefix).prefix
        notes.append(f"The speaker owns no maid until he sends {prefix}pair and his player's name.")
    return notes


async def _blocks_before(
    service: Service, asker: Asker, request: methods.Turn, maids: list[MaidRecord]
) -> tuple[list[Block], Report]:
    """The plugins' blocks and then the news, which are made at the same time."""
    for_plugins = tuple(service.contexts.for_plugins(her) for her in maids[:MAX_PLUGIN_MAIDS])
    ctx, texts = AgentCtx(asker.caller.chat_prefix + request.chat, for_plugins), []

    async def inject() -> None:
        texts.extend(await service.host.inject(ctx, service.config.plugins.timeout))

    async with trio.open_nursery() as nursery:
        nursery.start_soon(inject)
        news = await _news(service, asker, maids[0] if request.maid else None)
    if news.text:
        texts.append((recent.plugin, news.text))
    return [plugin_block(plugin.name, plugin.module_name, text) for plugin, text in texts], news


async def _news(service: Service, asker: Asker, her: MaidRecord | None) -> Report:
    """News that cannot be read in time is not marked as told, so a later turn has it."""
    if not (listed_as := service.host.built_in):
        return Report()
    started, problem = trio.current_time(), "the store took too long"
    listed_as.calls += 1
    try:
        with trio.move_on_after(service.config.plugins.timeout):
            return await service.news.report(asker, her)
    except StoreError as error:
        problem = str(error)
    finally:
        listed_as.seconds += trio.current_time() - started
    listed_as.failures, listed_as.last_error = listed_as.failures + 1, problem
    log.warning("a turn goes without its news: %s", problem)
    return Report()


def _chat_blocks(
    service: Service,
    asker: Asker,
    request: methods.Turn,
    maids: list[MaidRecord],
    handles: Handles,
    budget: int,
    owners_named: Collection[str],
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
            f"- Orders for later: {len(orders)}" if (orders := service.orders.of_maid(her.key)) else "",
        ]
        return Block("context", handle, "\n".join(filter(None, lines)))

    named = (
        named_in(request.message, (name for her in maids for name in (her.maid.name, *her.aliases)))
        if len(maids) > 1
        else {}
    )
    spoken_to = service.rights.spoken_to(asker)

    def mention(her: MaidRecord) -> int:
        if spoken_to and her.key == spoken_to.key:
            return 0
        return min(named.get(name, NOT_NAMED) for name in (her.maid.name, *her.aliases))

    def priority(number: int) -> tuple[int, bool, bool, tuple[int, float]]:
        her = maids[number]
        is_anothers = not asker.owns(her.world, her.owner)
        return mention(her), her.owner not in owners_named, is_anothers, urgency(her.maid, her.departure)

    def brief(number: int) -> RosterLine:
        line, count = (
            roster_line(service, maids[number], handles),
            len(service.orders.of_maid(maids[number].key)),
        )
        return line._replace(text=f"{line.text} | orders for later: {count}") if count else line

    by_priority = sorted(range(len(maids)), key=priority)
    blocks, shown = within_budget(by_priority, full, brief, budget)
    return blocks, [maids[number] for number in shown]


def _speaker_line(service: Service, asker: Asker, maids: list[MaidRecord], handles: Handles) -> str:
    if asker.player is None:
        return ""
    own, uuid = [her for her in maids if asker.owns(her.world, her.owner)], next(iter(asker.uuids), None)
    # The name as we know it would tell a narrowed client of players whose maids it does not see.
    known_as = service.players.name(uuid) if own or not asker.caller.narrowed else None
    name = inline(known_as or asker.player, 40)
    if not own:
        return f"- Speaker: {name}, who owns none of these maids"
    more = f" and {len(own) - MAX_OWN_NAMED} more" if len(own) > MAX_OWN_NAMED else ""
    return f"- Speaker: {name}, who owns {listed(map(handles.of, own[:MAX_OWN_NAMED]))}{more}"


def wake(service: Service, asker: Asker, request: methods.Wake) -> WakeResult:
    service.host.wake(asker.caller.chat_prefix + request.chat, request.plugin, request.turns)
    return {"plugin": request.plugin, "turns": request.turns}
