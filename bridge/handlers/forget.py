"""`forget`: drops a departed maid, an old world or a player's talk for good, once that is confirmed."""

import unicodedata
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from attrs import evolve

from bridge.access.bindings import Binding
from bridge.access.pairings import Pairing
from bridge.base import methods
from bridge.base.errors import Ambiguous, Forbidden, Invalid, NotFound
from bridge.base.methods import ForgetResult, Forgettable
from bridge.base.text import inline, listed
from bridge.game.mirror.mirror import Mirror
from bridge.handlers.service import Service
from bridge.journal import erasing
from bridge.maids.asker import Asker
from bridge.maids.chooser import by_id, by_tag, by_whole_name
from protocol.messages import SAY

_REMAINS = "Backups, also the copy from before an upgrade, and the bot's own history keep what they have."


class _Plan(NamedTuple):
    what: Forgettable
    name: str
    entries: erasing.Doomed
    mirror: Mirror | None = None
    maids: Sequence[str] = ()  # Their newest UUIDs.
    world: str | None = None
    talkers: Sequence[str] = ()


async def forget(service: Service, asker: Asker, request: methods.Forget) -> ForgetResult:
    if [request.maid, request.world, request.talk or None].count(None) != 2:
        raise Invalid("give one of maid, world and talk")
    asker.caller.need_control()
    async with service.bindings.changing:
        plan = _plan(service, asker, request)
        # It depends on what is meant, so that a name which has come to mean another is not confirmed.
        code = f"{zlib.crc32(repr(plan.entries).encode()) % 10_000:04}"
        done = unicodedata.normalize("NFKC", request.confirm or "").strip() == code
        bindings = _bindings(service, plan)
        pairings = [each for each in service.pairings if each.world == plan.world]
        if done:
            entries = await service.journal.erase(plan.entries)
            await _drop(service, plan, bindings, pairings)
        else:
            entries = await service.journal.count(plan.entries)
    if done:
        await service.journal.save_everything()
        await service.journal.scrub()
    counts = len(plan.maids), entries, len(bindings), len(pairings)
    named = zip(("maids", "entries", "bindings", "pairings"), counts, strict=True)
    whole = f"the talk of {plan.name}" if plan.what == "talk" else f"the {plan.what} {plan.name}"
    whole += f" ({', '.join(f'{name}: {count}' for name, count in named if count or name == 'entries')})"
    return {
        "done": done,
        "confirm": code,
        "what": plan.what,
        "name": plan.name,
        "maids": len(plan.maids),
        "entries": entries,
        "bindings": len(bindings),
        "pairings": len(pairings),
        "text": f"Forgot {whole}. {_REMAINS}"
        if done
        else f"This would erase {whole} for good. {_REMAINS} To do it, ask again and confirm with {code}.",
    }


def _plan(service: Service, asker: Asker, request: methods.Forget) -> _Plan:
    if request.world is not None:
        if not (asker.is_operator or request.admin) or asker.caller.owners is not None:
            raise Forbidden("only the bot's admin or the socket may forget a world", reason="admins_only")
        return _of_world(service, asker, request.world)
    if not asker.identities and (request.talk or not asker.is_operator):
        if asker.player is not None:
            raise service.players.refusal(asker.caller, asker.player)
        raise Forbidden("that is for the maids' owner; say which player asks", reason="unpaired")
    if request.maid is not None:
        return _of_maid(service, asker, request.maid)
    return _of_talk(service, asker)


def _of_talk(service: Service, asker: Asker) -> _Plan:
    caller = asker.caller
    his = [(world, uuid) for world, uuid in asker.identities if caller.sees_owner(uuid)]
    if caller.servers is not None:
        seen = [each.key for link in service.directory.links(caller) for each in link.mirror.worlds]
        his = [(key, uuid) for world, uuid in his for key in seen if world in (None, key)]
    if not his:
        raise Forbidden(f"the client {caller.name} may not see that player's maids", reason="not_owner")
    name = (
        service.players.name_for(caller, next(filter(caller.sees_owner, asker.uuids))) or asker.player or ""
    )
    return _Plan(
        "talk", inline(name, 60), erasing.talk_of(sorted(his, key=repr)), talkers=[uuid for _, uuid in his]
    )


def _of_maid(service: Service, asker: Asker, name: str) -> _Plan:
    """A part of a name is not enough for what cannot be undone."""
    links, bare = service.chooser.split(asker.caller, name, None)
    his = (her for uuid in asker.uuids for her in service.directory.current(asker.caller, owner=uuid))
    known = {her.key: her for her in (*service.rights.maids(asker), *his) if her.link in links}
    ids = by_id(asker.caller, links, bare) or by_tag(asker.caller, links, bare)
    keys = [(her.server, her.link.mirror.lineage.newest(her.id)) for her in ids]
    fits = [known[key] for key in keys if key in known] or by_whole_name(bare, list(known.values()))
    if not fits:
        raise NotFound(f"no maid has '{inline(name, 60)}' as her whole name or id", reason="no_maid")
    if not (own := [her for her in fits if asker.is_operator or asker.owns(her.world, her.owner)]):
        raise Forbidden(f"only her owner may forget {inline(name, 60)}", reason="not_owner")
    if not (departed := [her for her in own if her.departure]):
        raise Invalid(f"{inline(name, 60)} is still in the world", reason="still_here")
    if len(departed) > 1:
        choices = listed((f"{service.chooser.describe(her)} is {her.id}" for her in departed), 8)
        problem = f"several maids are called that, so give the id: {choices}"
        raise Ambiguous(problem, reason="several_maids", ids=[her.id for her in departed])
    [her] = departed
    entries = erasing.of_maid(her.server, her.first_id)
    return _Plan("maid", inline(her.maid.name, 60), entries, her.link.mirror, [her.id])


def _of_world(service: Service, asker: Asker, name: str) -> _Plan:
    mirrors = [link.mirror for link in service.directory.links(asker.caller)]
    worlds = [(mirror, world) for mirror in mirrors for world in mirror.worlds]
    closed = [world.key for mirror, world in worlds if not mirror.is_open(world.key)]
    fits = [(mirror, world.key) for mirror, world in worlds if name.strip() in (world.key, world.id or None)]
    if len(fits) != 1:  # A copy under another server's name has the same id.
        problem = f"no one world is called '{inline(name, 100)}'; these can go: {listed(closed)}"
        raise NotFound(problem, reason="no_world", worlds=closed)
    [(mirror, key)] = fits
    if key not in closed:
        raise Invalid(f"the world {key} is open; close the game first", reason="still_open")
    return _Plan("world", key, erasing.of_world(key), mirror, mirror.maids_in(key), key)


def _bindings(service: Service, plan: _Plan) -> list[Binding]:
    """Those to the maids themselves, and those to an owner that hold in the world."""
    if (mirror := plan.mirror) is None:
        return []
    lives = {(mirror.server, life) for uuid in plan.maids for life in mirror.lineage.family(uuid)}
    return [
        each
        for each in service.bindings.with_prefix("")
        if each.target in lives or plan.world in (each.worlds or ())
    ]


async def _drop(service: Service, plan: _Plan, bindings: list[Binding], pairings: list[Pairing]) -> None:
    maids = {(plan.mirror.server, uuid) for uuid in plan.maids} if plan.mirror else ()
    for order in service.orders:  # What she is to say later is talk too. An ending would be a new entry.
        if order.key in maids or (order.tool == SAY and order.owner in plan.talkers):
            service.orders.remove(order)
    await service.records.save()
    if (mirror := plan.mirror) is None:
        return
    await service.pairings.change(removed=pairings)
    for binding in bindings:
        if others := (binding.worlds or frozenset()) - {plan.world}:
            await service.bindings.put(evolve(binding, worlds=others))
        else:
            await service.bindings.remove([binding])
    # She may have come back, or the world been opened, while the store was busy. Then the game's word stands.
    if plan.world is not None and not mirror.is_open(plan.world):
        mirror.forget_world(plan.world)
    elif plan.world is None and mirror.lineage.newest(plan.maids[0]) not in mirror.maids:
        mirror.departures.erase(plan.maids[0])
