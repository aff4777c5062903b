"""Giving an order for later, and the methods that list and cancel orders."""

import heapq
from collections.abc import Mapping
from functools import partial
from typing import Any

from bridge.access.facts import PLACES, TALK
from bridge.access.rights import Action, Subject, action_for, gets_talk
from bridge.base import methods
from bridge.base.errors import Forbidden, Invalid, NotFound
from bridge.base.jsontext import dumps
from bridge.base.methods import CallResult, OrderRow, OrdersResult
from bridge.base.text import cut, inline
from bridge.base.when import DAWN, DUSK, LOADED, When
from bridge.base.words import ENGLISH
from bridge.chat import outcome_words
from bridge.chat.confirmations import ModelRequest, can_be_undone
from bridge.game.schemas.game_words import is_from_add_on
from bridge.handlers.maids import maids_that_fit
from bridge.handlers.service import Service
from bridge.maids.asker import Asker
from bridge.maids.chooser import Choice
from bridge.maids.directory import MaidRecord
from bridge.maids.held_back import held_back_note
from bridge.orders.book import MAX_OF_A_MAID, MAX_OF_STRANGERS, MAX_ORDERS, Giver, Order
from protocol.codes import Code
from protocol.messages import BACKPACK_FULL, FREE_SLOTS, OWNER_JOINED, SAY, TOOL_BROKE

MAX_LISTED = 100
# A trigger -> a key that only a game which tells of it has.
_KEY_NEEDED = {
    DAWN: "game_time",
    DUSK: "game_time",
    OWNER_JOINED: "maidlink_model",
    BACKPACK_FULL: FREE_SLOTS,
    TOOL_BROKE: FREE_SLOTS,
}


async def give(
    service: Service,
    asker: Asker,
    choice: Choice,
    tool: str,
    args: Mapping[str, Any],
    when: When,
    model: ModelRequest | None,
) -> CallResult:
    """The arguments have been checked."""
    her, book, result = choice.her, service.orders, partial(service.chooser.result_for, choice)
    asker.caller.need_control()
    if model and model.read_only:
        raise Forbidden("this connection has read access only, so it cannot give an order")
    service.rights.need(asker, action_for(tool), her)
    if (key := _KEY_NEEDED.get(when.trigger)) and key not in her.catalog.keys:
        text = f"Not ordered: this game does not tell of {when.trigger}. That needs maidlink's newest mod."
        return result(Code.INVALID, text) | {"problem": {"argument": "when", "reason": "needs_our_mod"}}
    is_steered = action_for(tool) == Action.COMMAND and service.rights.can_be_steered(asker, her)
    about: CallResult = result(Code.ORDERED, "") | {"args": {} if tool == SAY else args, "when": str(when)}
    if model and is_steered and (when.repeats or not can_be_undone(tool, args)):
        return model.hold(tool, args, [her], about)

    service.commands.charge(asker.caller)
    await service.journal.save_maids(her.server, [her.id])  # Or after a crash she might be unknown.
    maid = her.link.mirror.lineage.newest(her.id)
    now, giver, others = book.clock.now(), _giver(service, asker), book.of_maid((her.server, maid))
    replaced = [
        each
        for each in others
        if when.repeats and (each.tool, each.when) == (tool, when) and each.giver.is_same_as(giver)
    ]
    if any(book.is_under_way(each) for each in replaced):
        return result(Code.BUSY, "Not ordered: the order that it replaces is being carried out. Try again.")
    is_a_strangers = not service.rights.may(asker, Action.COMMAND, her)
    if _is_full([each for each in others if each not in replaced], is_a_strangers) or len(book) >= MAX_ORDERS:
        text = "Not ordered: she has as many orders as she can have. Cancel one first."
        return result(Code.INVALID, text) | {"problem": {"argument": "when", "reason": "too_many_orders"}}
    order = Order(
        id=book.new_id(),
        server=her.server,
        maid=maid,
        given_to=maid,
        name=her.maid.name,
        owner=her.owner,
        tool=tool,
        args=dict(args),
        when_text=str(when),
        giver=giver,
        made=now,
        after=service.journal.newest,
        is_a_strangers=is_a_strangers,
        next_time=book.next_time(when, now),
    )
    await book.replace(replaced, [order.made_due(now) if when.trigger == LOADED else order])
    about["order"] = order.id
    if order.next_time is not None:
        about["due_in"] = round(order.next_time - now)
    if replaced:
        about["replaced"] = replaced[0].id
    about["text"] = f"Nothing is done yet; it is {outcome_words.ordered(ENGLISH, tool, about)}."
    if model and is_steered:
        model.note_done(tool, about)
    return about


def _is_full(hers: list[Order], is_a_strangers: bool) -> bool:
    of_strangers = sum(each.is_a_strangers for each in hers)
    return len(hers) >= MAX_OF_A_MAID or (is_a_strangers and of_strangers >= MAX_OF_STRANGERS)


def _giver(service: Service, asker: Asker) -> Giver:
    tell = asker.chat_key
    if asker.item and tell and not service.chat_settings.of(tell).private_of:
        tell = asker.item.chat  # Nobody reads the conversation that is kept for his talk in the game.
    player = next(iter(asker.uuids), asker.player)
    name = service.players.name(next(iter(asker.uuids), None)) or asker.player or asker.caller.name
    return Giver(asker.caller.chat_prefix, asker.chat, player, asker.account, asker.private, name, tell)


def list_orders(service: Service, asker: Asker, request: methods.Orders) -> OrdersResult:
    owner = service.askers.owner_to_read(asker, request.owner)
    if request.maid is None:
        maids = maids_that_fit(service, asker, owner, request.server)
    else:
        maids = [service.chooser.pick(asker, request.maid, request.server, owner).her]
    hers = {id: her for her in maids for id in service.orders.ids_of(her.key)}
    oldest = filter(None, map(service.orders.get, heapq.nsmallest(MAX_LISTED, hers)))
    rows = [_row(service, asker, hers[order.id], order) for order in oldest]
    return _listing(rows, len(hers) - len(rows))


def _listing(rows: list[OrderRow], more: int = 0) -> OrdersResult:
    lines = [
        f"- {inline(outcome_words.order_line(ENGLISH, row))}"
        + (f" {inline(cut(dumps(row['args']), 200))}" if row["args"] and is_from_add_on(row["tool"]) else "")
        for row in rows
    ]
    if more:
        lines.append(f"{more} more are not listed; ask for one maid's.")
    lines.append(held_back_note(each for row in rows for each in row.get("held_back", ())))
    return {"text": "\n".join(filter(None, lines)) or "No order waits.", "orders": rows, "more": more}


def _row(service: Service, asker: Asker, her: MaidRecord, order: Order) -> OrderRow:
    row: OrderRow = {
        "order": order.id,
        "id": her.id,
        "name": her.maid.name,
        "server": her.server,
        "tool": order.tool,
        "args": order.args,
        "when": order.when_text,
        "who": order.giver.name,
        "due": order.due_since is not None,
    }
    if order.next_time is not None:
        row["due_in"] = max(0, round(order.next_time - service.orders.clock.now()))
    then = Subject(her.server, her.world, her.id, order.owner)
    if order.tool == SAY:
        if not gets_talk(asker, then, "", as_entry=False):
            row["args"], row["held_back"] = {}, [TALK]
    elif order.args and is_from_add_on(order.tool) and not service.rights.sees_places(asker, then):
        row["args"], row["held_back"] = {}, [PLACES]
    return row


async def cancel(service: Service, asker: Asker, request: methods.Cancel) -> OrdersResult:
    """Gives the order that is gone."""
    asker.caller.need_control()
    order = service.orders.get(request.order)
    her = order and service.directory.find(asker.caller, order.server, order.maid)
    if not (order and her and service.rights.reaches(asker, her)):
        raise NotFound(f"no order {request.order} waits here", reason="no_order")
    is_the_admin = asker.chat is None and not asker.is_somebody
    if not (
        is_the_admin or asker.owns(her.world, her.owner) or order.giver.is_same_as(_giver(service, asker))
    ):
        raise Forbidden("only its giver or her owner may cancel an order", reason="not_giver")
    if service.orders.is_under_way(order):
        raise Invalid(f"the order {order.id} is being carried out right now", reason="under_way")
    await service.orders.replace([order])
    gone = _listing([_row(service, asker, her, order)])
    return gone | {"text": f"Cancelled:\n{gone['text']}"}
