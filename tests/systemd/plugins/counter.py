"""Keeps a value in the store."""

from bridge.plugins import Plugin

plugin = Plugin(name="Counter", module_name="counter")


@plugin.mount_prompt_inject_method(name="count")
async def count(ctx):
    turns = int(await plugin.store.get(store_key="turns") or 0) + 1
    await plugin.store.set(store_key="turns", value=str(turns))
    return f"turn number {turns}"
