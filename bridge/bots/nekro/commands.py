"""The kit's commands, as `/maid.name`."""

from typing import Annotated, Any

from nekro_agent.api.plugin import Arg, CmdCtl, CommandExecutionContext, CommandPermission

from ..kit import COMMANDS, Sender, run_command
from .bot import kit
from .settings import plugin

group = plugin.mount_command_group(name="maid", description="车万女仆 / Touhou Little Maid")
Rest = Annotated[str, Arg("参数 / arguments", positional=True, greedy=True)]


def _mount(name: str) -> None:
    command = COMMANDS[name]
    permission = CommandPermission.SUPER_USER if command.for_admins else CommandPermission.PUBLIC

    @group.command(name=name, description=command.description, permission=permission)
    async def run(context: CommandExecutionContext, line: Rest = "") -> Any:
        # Nekro has checked the permission, which its operator may have changed.
        sender = Sender(context.chat_key, context.adapter_key, context.user_id, is_admin=True)
        reply = await run_command(kit, name, sender, line)
        return CmdCtl.failed(reply.text) if reply.failed else CmdCtl.success(reply.text)


for _name in COMMANDS:
    _mount(_name)
