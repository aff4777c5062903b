"""Methods that stream what the links and the mirrors do."""

from contextlib import AbstractContextManager

from bridge import methods
from bridge.maids.caller import Asker, Caller
from bridge.methods.declare import Feed
from bridge.methods.results import TraceEvent, WatchEvent
from bridge.service.service import Service
from bridge.status.streams import Trace, Watch


def watch(
    service: Service, caller: Caller, request: methods.Watch
) -> AbstractContextManager[Feed[WatchEvent]]:
    server, maid = request.server, None
    service.directory.links(caller, server)
    if request.maid is not None:
        her = service.chooser.pick(Asker(caller), request.maid, server, request.owner).her
        server, maid = her.server, her.id
    elif request.owner is not None:
        caller = caller.only_of(service.players.owner_filter(caller, request.owner))
    return service.streams.follow(Watch(caller, server, maid, request.keys))


def trace(
    service: Service, caller: Caller, request: methods.Trace
) -> AbstractContextManager[Feed[TraceEvent]]:
    caller.need_all()
    [link] = service.directory.links(caller, request.server)
    return service.streams.follow(Trace(caller, request.server, link.config.token))
