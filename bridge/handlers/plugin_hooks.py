"""Gives the journal's new entries to plugins' hooks.

Each plugin has a task and a place in the journal of its own. So it gets its entries in order, a slow one
delays no other, and one that falls behind is served from disk instead of from a queue.
"""

from contextlib import suppress
from copy import deepcopy
from functools import partial
from types import MappingProxyType

import trio

from bridge.base import methods
from bridge.base.supervise import supervised
from bridge.handlers.plugin_requests import CALLER_PREFIX
from bridge.handlers.service import Service
from bridge.journal.history import Tail, Wanted
from bridge.journal.kinds import COMMAND, SAID
from bridge.maids.asker import Asker
from bridge.maids.caller import SOCKET
from bridge.plugins import Entry
from bridge.plugins.runner import PluginFailed, Runner

HOOK_TIMEOUT = 30.0  # Or twice a command's timeout if that is longer, so that a hook can wait for one.


async def run_hooks(service: Service, task_status: trio.TaskStatus[None]) -> None:
    """Hooks get every entry that is written after this has started."""
    hooked: set[str] = set()
    async with trio.open_nursery() as nursery:
        for runner in service.host.runners:
            if kinds := frozenset(kind for own, _, _ in runner.plugin._registered.hooks for kind in own):
                tail = service.history.tail(Asker(SOCKET), Wanted(kinds=kinds), None)
                name = f"the hooks of the plugin {runner.plugin.module_name}"
                nursery.start_soon(supervised, name, partial(_follow, service, runner, tail))
                hooked |= kinds
        task_status.started()
        if hooked:
            with service.voice.following(SOCKET, None, hooked):
                await trio.sleep_forever()


async def _follow(service: Service, runner: Runner, tail: Tail) -> None:
    hooks = tuple(runner.plugin._registered.hooks)
    while True:
        for entry in await tail.next():
            if entry["kind"] in (COMMAND, SAID) and entry["data"]["who"].startswith(CALLER_PREFIX):
                continue  # Otherwise two hooks could answer each other for ever.
            timeout, hold = max(HOOK_TIMEOUT, 2 * service.config.timeout), service.config.plugins.timeout
            for kinds, name, hook in hooks:
                if entry["kind"] in kinds:
                    with suppress(PluginFailed):
                        await runner.run(f"hook {name}", partial(hook, _view(entry)), timeout, hold)


def _view(entry: methods.Entry) -> Entry:
    return Entry(
        entry["id"],
        entry["time"],
        entry["server"],
        entry["maid"],
        entry["name"],
        entry["owner"],
        entry["owner_name"],
        entry["kind"],
        MappingProxyType(deepcopy(entry["data"])),
        entry["text"],
        tuple(entry["chats"]),
        entry["first_id"],
    )
