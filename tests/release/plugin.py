"""A plugin that uses every name that release 0.1.0 made public."""

from bridge.plugins import AgentCtx, Maid, Plugin, PluginError, StoreError

plugin = Plugin(name="Visits", module_name="visits", allow_sleep=True, sleep_brief="Counts the turns")
plugin.register_category("seen", "What a plugin sees of her", prompt=False)

try:
    plugin.register_category(id="seen", summary="A second time")
except PluginError:
    pass
else:
    raise AssertionError("a category was accepted twice")


@plugin.context(category="seen", key="seen_fields", label="Fields")
def fields(maid: Maid) -> str:
    return (
        f"{maid.id} {maid.name} {maid.server} {maid.owner} {maid.values['healthy']} "
        f"{maid.present} {maid.fresh} {maid.left_reason}"
    )


@plugin.context("seen", "seen_nothing", "Nothing")
def nothing(maid: Maid) -> None:
    return None


@plugin.mount_prompt_inject_method(name="count", description="Counts the turns")
async def count(ctx: AgentCtx) -> str:
    keys = {"chat_key": ctx.from_chat_key, "user_key": "user", "store_key": "visits"}
    try:
        before = await plugin.store.get(**keys)
        await plugin.store.set(**keys, value="1")
        stored = await plugin.store.get(**keys)
        await plugin.store.delete(**keys)
    except StoreError:
        return "The store failed."
    return f"{ctx.chat_key} {[maid.name for maid in ctx.maids]} {before} {stored}"
