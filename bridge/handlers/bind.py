"""Methods that say which maids a chat is about."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, partial

from attrs import evolve

from bridge.access.bindings import MAID, MAX_IN_CHAT, OWNER, Binding, prefix_of
from bridge.access.rights import Action
from bridge.base import methods
from bridge.base.errors import Ambiguous, Forbidden, Invalid, NotFound
from bridge.base.methods import BindingRow, MaidSummary
from bridge.base.text import inline
from bridge.game.mirror.targets import Target
from bridge.handlers.service import Service
from bridge.maids.asker import Asker
from bridge.maids.caller import Caller
from bridge.maids.directory import MaidRecord
from bridge.maids.players import NOBODY

WAIT_FOR_DISK = 1.0
MAX_OF_CLIENT = 10_000


async def bind(service: Service, asker: Asker, request: methods.Bind) -> list[BindingRow]:
    caller, grants = asker.caller, request.access == "control" or bool(request.voice or request.share)
    if grants:
        caller.need_control()
    bindings, chat = service.bindings, caller.chat_prefix + request.chat
    target = await _target(service, asker, request, command=grants)
    async with bindings.changing:
        # A binding to her under an earlier UUID is this binding.
        if not (existing := _bindings_to(service, chat, target)):
            _check_room(service, chat)
        await service.journal.flush(WAIT_FOR_DISK)
        worlds = _worlds(service, asker, request, target, existing)
        covered = service.chats.covered(caller, target, worlds)
        if request.share:
            _check_may_share(service, asker, target, covered)
        for server in {her.server for her in covered}:  # So that the chat has her state after a crash.
            await service.journal.save_maids(server, [her.id for her in covered if her.server == server])
        her_owner = covered[0].owner if target[0] and covered else None
        before = service.chats.voices_over(target, covered)
        # What a paired player binds on his own right goes when his pairing does.
        paired = asker.account if asker.account and target[1] in asker.uuids else ""
        same = existing or [Binding(chat, MAID if target[0] else OWNER, *target, "read", paired=paired)]
        # A voice over an owner's maids never takes one from a chat that has it for a single maid.
        rivals = before if target[0] else service.chats.voices_over(target, [])
        is_withheld = request.voice and request.if_free and any(each not in (None, chat) for each in rivals)
        for old in (each.under(her_owner) for each in same):
            new = evolve(old, her_owner=her_owner, lapsed=False, worlds=worlds)
            if _sets_access(request):  # Somebody has made it his own, so it no longer goes with a pairing.
                new = evolve(new, access=request.access or "read", paired="")
            if request.voice is not None and not is_withheld:
                new = evolve(new, voice=bindings.newest_voice + 1 if request.voice else 0, voice_paired="")
            await bindings.put(new if request.share is None else evolve(new, share=request.share))
    changes = zip(before, service.chats.voices_over(target, covered), strict=True)
    taken = _as_known_to(caller, (was for was, now in changes if was and was != chat == now))
    return _rows(service, caller, bindings.of_chat(chat).values(), {each.target: taken for each in same})


def _sets_access(request: methods.Bind) -> bool:
    """A request that only switches the voice or the sharing leaves the rest as it is."""
    return request.access is not None or (request.voice is None and request.share is None)


def _worlds(
    service: Service, asker: Asker, request: methods.Bind, target: Target, existing: list[Binding]
) -> frozenset[str] | None:
    """Those in which the binding will hold."""
    if target[0] or (existing and not _sets_access(request)):
        return existing[0].worlds if existing else None
    paired_in = {world for world, uuid in asker.identities if uuid == target[1]}
    if paired_in and None not in paired_in and not _sets_access(request):
        return frozenset(filter(None, paired_in))
    if not request.these_worlds or (existing and existing[0].worlds is None):
        return None
    his = {her.world for her in service.chats.covered(_in_open_worlds(asker).caller, target)}
    now = his or {link.mirror.world for link in service.directory.links(asker.caller)}
    return frozenset(now).union(*(each.worlds or () for each in existing))


def _in_open_worlds(asker: Asker) -> Asker:
    """A binding is how a chat gets into a world that it does not see yet."""
    return asker._replace(caller=evolve(asker.caller, worlds=None))


def _check_may_share(service: Service, asker: Asker, target: Target, covered: list[MaidRecord]) -> None:
    for her in covered:
        service.rights.need(asker._replace(chat=None), Action.SHARE, her)
    if not covered and target[1] not in asker.uuids and not asker.is_operator:
        raise Forbidden("only their owner may share his maids' places", reason="not_owner")


async def unbind(service: Service, asker: Asker, request: methods.Unbind) -> list[BindingRow]:
    caller = asker.caller
    bindings, chat, name = service.bindings, caller.chat_prefix + request.chat, request.maid
    # By UUID first: she may have expired, and no longer be found.
    by_uuid = (
        each.target
        for each in bindings.of_chat(chat).values()
        if each.server
        and request.server in (None, each.server)
        and name in (each.uuid, f"{each.server}/{each.uuid}")
        if service.chats.is_shown(caller, each)
    )
    targets = list(by_uuid) if request.owner is None else []
    targets = targets or [await _target(service, asker, request, command=False)]
    async with bindings.changing:
        found = [each for target in targets for each in _bindings_to(service, chat, target)]
        if not found:
            hint = " by herself (a binding to her owner is undone by owner)" if name else ""
            raise NotFound(
                f"this chat is not bound to '{inline(name or request.owner or '')}'{hint}", reason="not_bound"
            )
        await bindings.remove(found)
    return _rows(service, caller, bindings.of_chat(chat).values())


def list_bindings(service: Service, asker: Asker, request: methods.Bindings) -> list[BindingRow]:
    caller = asker.caller
    if request.chat is None:
        return _rows(service, caller, service.bindings.with_prefix(caller.chat_prefix))
    return _rows(service, caller, service.bindings.of_chat(caller.chat_prefix + request.chat).values())


async def _target(
    service: Service, asker: Asker, request: methods.Bind | methods.Unbind, *, command: bool
) -> Target:
    caller = (asker if asker.is_somebody else _in_open_worlds(asker)).caller
    if request.owner is not None:
        await service.players.refresh()
    if request.maid is not None:
        pick = partial(service.chooser.pick, command=command, beyond_chat=True)
        try:
            return pick(asker, request.maid, request.server, request.owner).her.key
        except NotFound:
            if isinstance(request, methods.Bind) and _sets_access(request):
                # A person is not shown the candidates, who are of worlds that he does not see.
                with suppress(NotFound, Ambiguous) if asker.is_somebody else suppress(NotFound):
                    return pick(_in_open_worlds(asker), request.maid, request.server, request.owner).her.key
            raise
    if request.owner is None:
        raise Invalid("give maid or owner, or both for one maid of his")
    players = service.players
    uuid = players.find(caller, request.owner)  # He need not have a maid yet.
    if not (uuid and caller.sees_owner(uuid)):
        uuid = players.owner_filter(caller, request.owner)
    if uuid and uuid != NOBODY:
        return "", uuid
    if caller.owners is None:
        raise players.refusal(caller, request.owner)
    raise Forbidden(f"the client {caller.name} may not see the maids of '{inline(request.owner)}'")


def _bindings_to(service: Service, chat: str, target: Target) -> list[Binding]:
    own, (server, uuid) = service.bindings.of_chat(chat), target
    targets = [(server, each) for each in service.directory.family(server, uuid)] if server else [target]
    return [own[each] for each in targets if each in own]


def _check_room(service: Service, chat: str) -> None:
    """Each client has a quota of its own, and the socket has one for the chats that are no client's."""
    if len(service.bindings.of_chat(chat)) >= MAX_IN_CHAT:
        raise Invalid(f"a chat has {MAX_IN_CHAT} bindings at most; bind an owner instead")
    counts, clients = service.bindings.counts, [f"{client.name}/" for client in service.config.clients]
    prefix = prefix_of(chat)
    used = counts[prefix] if prefix in clients else counts.total() - sum(counts[each] for each in clients)
    if used >= MAX_OF_CLIENT:
        raise Invalid(f"this client has {MAX_OF_CLIENT} bindings already; unbind some")


def _rows(
    service: Service,
    caller: Caller,
    bindings: Iterable[Binding],
    taken: Mapping[Target, list[str | None]] = {},
) -> list[BindingRow]:
    @cache  # Many chats may be bound to one owner.
    def about(target: Target, worlds: frozenset[str] | None) -> tuple[list[MaidSummary], list[str]]:
        covered = service.chats.covered(caller, target, worlds)
        holders = dict.fromkeys(filter(None, service.chats.voices_over(target, covered)))
        return [her.summary() for her in covered], list(holders)

    rows = []
    for binding in bindings:
        if not service.chats.is_shown(caller, binding):
            continue
        maids, holders = about(binding.target, binding.worlds)
        row: BindingRow = {
            "chat": binding.chat.removeprefix(caller.chat_prefix),
            "access": binding.access,
            "voice": bool(binding.voice),
            "voice_in_effect": bool(binding.voice) and binding.chat in holders,
            "lapsed": binding.lapsed,
            "share": binding.share,
            "name": None,
            "maids": maids,
        }
        if binding.voice and (others := [each for each in holders if each != binding.chat]):
            row["voice_lost_to"] = _as_known_to(caller, others)
        if former := taken.get(binding.target):
            row["voice_taken_from"] = former
        if binding.server:
            row["maid"], row["server"] = binding.uuid, binding.server
            row["name"] = maids[0]["name"] if maids else None
        else:
            row["owner"], row["name"] = binding.uuid, service.players.name_for(caller, binding.uuid)
        rows.append(row)
    return rows


def _as_known_to(caller: Caller, chats: Iterable[str]) -> list[str | None]:
    prefix = caller.chat_prefix
    return list(dict.fromkeys(each[len(prefix) :] if each.startswith(prefix) else None for each in chats))
