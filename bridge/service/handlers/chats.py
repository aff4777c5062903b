"""Methods that say which maids a chat is about."""

from bridge import methods
from bridge.methods.results import BindingRow
from bridge.service.caller import Caller
from bridge.service.service import Service


@methods.Bind.handler
async def _bind(service: Service, caller: Caller, request: methods.Bind) -> list[BindingRow]:
    access = request.access or "read"
    await service.chats.bind(caller, request.chat, request.maid, request.owner, request.server, access)
    return service.chats.describe(caller, request.chat)


@methods.Unbind.handler
async def _unbind(service: Service, caller: Caller, request: methods.Unbind) -> list[BindingRow]:
    await service.chats.unbind(caller, request.chat, request.maid, request.owner, request.server)
    return service.chats.describe(caller, request.chat)


@methods.Bindings.handler
def _bindings(service: Service, caller: Caller, request: methods.Bindings) -> list[BindingRow]:
    return service.chats.describe(caller, request.chat)
