"""Methods that show the daemon and its links, once or as a stream."""

import math
import signal
from contextlib import AbstractContextManager

from bridge import __version__
from bridge.base import methods, troubles
from bridge.base.config.address import is_far
from bridge.base.config.settings import public_url
from bridge.base.errors import Unavailable
from bridge.base.methods import (
    DaemonStatus,
    MethodInfo,
    PluginInfo,
    ReloadResult,
    ResyncResult,
    ServerStatus,
    TraceEvent,
    WatchEvent,
)
from bridge.base.methods.declare import Feed
from bridge.base.text import hide_token, inline, version_numbers
from bridge.base.words import ENGLISH
from bridge.game.link.link import Link
from bridge.game.schemas.portable import unportable
from bridge.handlers.bots import bot_status
from bridge.handlers.service import Service
from bridge.maids.asker import Asker
from bridge.maids.caller import Caller
from bridge.maids.streams import Trace, Watch, describe_command

COUNTERS = ("connects", "errors", "snapshots", "deltas", "gaps", "resyncs", "commands", "late_results")


def list_methods(service: Service, asker: Asker, request: methods.Help) -> list[MethodInfo]:
    return [
        {
            "method": name,
            "about": method.about(),
            "required": [name for name, param in method.params().items() if param.required],
            "optional": [name for name, param in method.params().items() if not param.required],
        }
        for name, method in methods.METHODS.items()
    ]


def get_status(service: Service, asker: Asker, request: methods.Status) -> DaemonStatus:
    caller = asker.caller
    commands = (each for each in service.commands.recent if caller.sees(each.server, each.owner))
    links = service.directory.links(caller)
    status: DaemonStatus = {
        "version": __version__,
        "servers": {link.config.name: _server_status(service, caller, link) for link in links},
        "commands": [describe_command(caller, each) for each in commands],
        "voices": [service.voice.status(caller, chat) for chat in service.chats.with_a_voice(caller)],
        "bots": [bot_status(service, bot) for bot in service.bots.known if caller.sees_chats_of(bot)],
    }
    if not caller.narrowed:
        status["config"] = service.config_file
        status["in_clear"] = [
            name for name, host in service.dialled_in_clear.items() if host and is_far(host)
        ]
        status["store"] = str(service.database.path)
        status["store_error"] = service.database.error
        if "listen" in service.addresses:
            status["listen"] = service.addresses["listen"]
        if "http" in service.addresses:
            status["http"] = service.addresses["http"]
    return status


def _server_status(service: Service, caller: Caller, link: Link) -> ServerStatus:
    mirror, config = link.mirror, link.config
    age, rate = mirror.clock() - mirror.true_at, mirror.tick_rate()
    status: ServerStatus = {
        "state": mirror.state(),
        "seq": mirror.receiver.seq,
        "maids": len(mirror.maids),
        "dialect": config.dialect,
        "age": round(age, 3) if math.isfinite(age) else None,
        "tick_rate": None if rate is None else round(rate, 1),
        "paused": mirror.paused(),
    }
    if caller.owners is not None:  # The rest can count or name other people's maids.
        status["maids"] = sum(not her.departure for her in service.directory.visible(caller, config.name))
        return status
    problems = [ENGLISH.say(troubles.TWO_GAMES)] if link.rivals.present else []
    problems += [ENGLISH.say(troubles.IN_CLEAR)] if link.is_in_clear else []
    problems += link.session.problems() if link.session else []
    kind, _, version = (mirror.receiver.mod or "").partition(" ")
    if kind == "maidlink-mod" and version_numbers(version) < version_numbers(__version__):
        # Not among the problems, since that jar still works.
        status["upgrade"] = ENGLISH.say(troubles.OLD_JAR, release=__version__)
    for name, why in unportable(mirror.catalog).items():
        problems.append(f"the tool {inline(name, 80)} is not offered to models, because {why}")
    status["departed"] = len(mirror.departed)
    status["worlds"] = [
        {
            "world": key,
            "id": id or None,
            "opened": round(opened, 3) or None,
            "maids": len(mirror.maids_in(key)),
        }
        for key, id, opened in mirror.worlds
    ]
    status["url"] = config.url and public_url(config.url)
    status["mod"] = mirror.receiver.mod and hide_token(mirror.receiver.mod[:200], config.token)
    status["last_error"] = link.last_error
    status["problems"] = [hide_token(each, config.token) for each in problems]
    status["counters"] = dict.fromkeys(COUNTERS, 0) | mirror.counters
    return status


def resync(service: Service, asker: Asker, request: methods.Resync) -> ResyncResult:
    asker.caller.need_control()
    [link] = service.directory.links(asker.caller, request.server)
    if link.session is None:
        raise Unavailable(f"{request.server} is not connected; a snapshot comes by itself when it is")
    link.session.resync()
    return {"server": request.server, "requested": True}


async def reload(service: Service, asker: Asker, request: methods.Reload) -> ReloadResult:
    if service.reload is None:
        raise Unavailable("this daemon was not started from a config file")
    return await service.reload()


def stop(service: Service, asker: Asker, request: methods.Stop) -> None:
    if service.config_file is None:
        raise Unavailable("this daemon was not started from a config file")
    signal.raise_signal(signal.SIGTERM)


def list_plugins(service: Service, asker: Asker, request: methods.Plugins) -> list[PluginInfo]:
    asker.caller.need_all()
    return service.host.describe(asker.chat_key)


def watch(service: Service, asker: Asker, request: methods.Watch) -> AbstractContextManager[Feed[WatchEvent]]:
    caller, server, maid = asker.caller, request.server, None
    service.directory.links(caller, server)
    if request.maid is not None:
        her = service.chooser.pick(asker, request.maid, server, request.owner).her
        server, maid = her.server, her.id
    elif request.owner is not None:
        caller = caller.only_of(service.players.owner_filter(caller, request.owner))
    return service.streams.follow(Watch(caller, server, maid, request.keys))


def trace(service: Service, asker: Asker, request: methods.Trace) -> AbstractContextManager[Feed[TraceEvent]]:
    asker.caller.need_all()
    [link] = service.directory.links(asker.caller, request.server)
    return service.streams.follow(Trace(asker.caller, request.server, link.config.token))
