"""The built-in plugin: what happened since this chat's last turn. `bridge.journal.news` makes the text."""

from bridge.plugins import AgentCtx, Plugin

plugin = Plugin(name="Recent events", module_name="recent")


@plugin.mount_prompt_inject_method(name="since_last_turn")
async def since_last_turn(ctx: AgentCtx) -> str:
    return await ctx._news() if ctx._news else ""
