"""A plugin that uses every name that release 0.2.0 added to the plugin API."""

from bridge.plugins import AgentCtx, Entry, Plugin

plugin = Plugin(name="Diary", module_name="diary")
NOTE = {
    "type": "object",
    "properties": {"note": {"type": "string", "pattern": "^[a-z]+$"}},
    "required": ["note"],
}


@plugin.tool(name="write_note", description="Keeps a note", parameters=NOTE)
async def write_note(ctx: AgentCtx, note: str) -> str:
    await plugin.store.set(chat_key=ctx.chat_key, store_key="note", value=note)
    return f"{ctx.chat_key} {[maid.name for maid in ctx.maids]} {note}"


@plugin.tool("read_note", "Reads the note", read_only=True)
async def read_note(ctx: AgentCtx) -> str:
    return await plugin.store.get(chat_key=ctx.chat_key, store_key="note") or "None yet."


@plugin.tool("greet", "Commands her, and makes her speak")
async def greet(ctx: AgentCtx) -> str:
    called = await plugin.call(maid=ctx.maids[0].id, tool="answer", args={"code": "PARTIAL_OK"})
    said = await plugin.say(maid=ctx.maids[0].id, text="Good day.")
    return f"{called.code} {called.text} {said.code} {type(said.text).__name__}"


@plugin.on("died", "examplemod:sneezed")
async def note_death(entry: Entry) -> None:
    known = (entry.server, entry.maid, entry.name, entry.owner, entry.owner_name, entry.data["by"])
    types = [type(each).__name__ for each in (entry.id, entry.time, entry.text)]
    await plugin.store.set(store_key="note", value=f"{entry.kind} {known} {types} {list(entry.chats)}")
