"""Methods that make a chat's turn."""

from collections.abc import Iterator

from bridge import methods
from bridge.agent.turn import Block, plugin_block, turn_text, within_budget
from bridge.methods.results import TurnResult, WakeResult
from bridge.plugins import AgentCtx
from bridge.service.caller import Caller
from bridge.service.directory import MaidRecord
from bridge.service.service import Service
from bridge.text import inline

MAX_PLUGIN_MAIDS = 100


@methods.Turn.handler
async def _turn(service: Service, caller: Caller, request: methods.Turn) -> TurnResult:
    def subjects() -> list[MaidRecord]:
        if request.maid is None:
            return service.chats.maids(caller, request.chat)
        return [service.directory.resolve(caller, request.maid, request.server)]

    key = caller.chat_prefix + request.chat
    ctx = AgentCtx(key, tuple(service.contexts.for_plugins(her) for her in subjects()[:MAX_PLUGIN_MAIDS]))
    sleepers = service.host.sleepers(key)
    injected = await service.host.inject(ctx, service.config.plugins.timeout)
    maids = subjects()  # Again, since time has passed.
    blocks, left_out = within_budget(
        [plugin_block(plugin.name, plugin.module_name, text) for plugin, text in injected],
        _contexts(service, caller, maids),
        len(maids),
        service.config.budget,
    )
    return {
        "text": turn_text(blocks, request.message),
        "blocks": [{"kind": block.kind, "name": block.name, "text": block.text} for block in blocks],
        "maids": [her.summary() for her in maids[: len(maids) - left_out]],
        "left_out": left_out,
        "sleeping": [
            {"module_name": each.module_name, "name": each.name, "brief": inline(each.sleep_brief)}
            for each in sleepers
        ],
    }


def _contexts(service: Service, caller: Caller, maids: list[MaidRecord]) -> Iterator[Block]:
    for her in maids:
        text, handle = service.contexts.read(her)["text"], service.directory.handle(caller, her)
        if len(maids) > 1:
            name = inline(her.maid.name, 100).strip()
            head = (
                [f"- Maid: {handle}"] if handle.endswith(name) else [f"- Maid: {handle}", f"- Name: {name}"]
            )
            text = "\n".join([*head, text] if text else head)
        yield Block("context", handle, text)


@methods.Wake.handler
def _wake(service: Service, caller: Caller, request: methods.Wake) -> WakeResult:
    service.host.wake(caller.chat_prefix + request.chat, request.plugin, request.turns)
    return {"plugin": request.plugin, "turns": request.turns}
