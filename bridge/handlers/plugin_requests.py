"""Serves `plugin.call` and `plugin.say`.

A request runs in a task of the daemon's, not in the plugin's. So the plugin's deadline, and the interruption
of a plugin that holds the event loop, never land in the middle of a command.
"""

from functools import partial
from typing import Any

import trio
from attrs import define, field

from bridge.base.config.settings import HttpClient
from bridge.base.errors import MaidlinkError
from bridge.base.methods import CallResult
from bridge.base.supervise import supervised
from bridge.handlers.dispatch import dispatch
from bridge.handlers.service import Service
from bridge.maids.caller import Caller
from bridge.maids.tools.outcomes import error_as_result
from bridge.plugins.views import Result

CALLER_PREFIX = "plugin:"  # No client's name has a colon.
_CUT_SHORT = error_as_result(MaidlinkError("it was cut short"))


@define
class _Request:
    caller: Caller
    method: str
    params: dict[str, Any]
    done: trio.Event = field(factory=trio.Event)
    result: CallResult = _CUT_SHORT


async def serve_plugins(service: Service, task_status: trio.TaskStatus[None]) -> None:
    sender, requests = trio.open_memory_channel[_Request](0)

    async def ask(caller: Caller, method: str, params: dict[str, Any]) -> Result:
        await sender.send(request := _Request(caller, method, params))
        await request.done.wait()
        return Result(request.result["code"], request.result["text"])

    async def answer(request: _Request, task_status: trio.TaskStatus[None]) -> None:
        task_status.started()
        try:
            request.result = await dispatch(service, request.caller, request.method, request.params)
        except MaidlinkError as error:
            request.result = error_as_result(error)
        finally:
            request.done.set()

    async def answer_all() -> None:
        async with trio.open_nursery() as nursery:
            async for request in requests:
                await nursery.start(answer, request)  # Unlike `start_soon`, this keeps their order.

    client = HttpClient(name="", token="")  # Only for its default rate.
    rate, burst = client.commands_per_second, client.burst
    for runner in service.host.runners:
        caller = Caller(CALLER_PREFIX + runner.plugin.module_name, commands_per_second=rate, burst=burst)
        runner.plugin._request = partial(ask, caller)
    task_status.started()
    await supervised("the answering of plugins' requests", answer_all)
