"""Does what the unit's sandbox might forbid: it needs a timer's signal, threads, a hook and a pattern."""

import os
import time

import trio

from bridge.plugins import Plugin

plugin = Plugin(name="Sandboxed", module_name="sandboxed")
GREETING = os.environ["GREETING"]
ONE_WORD = {"type": "object", "properties": {"word": {"type": "string", "pattern": "^[a-z]+$"}}}


@plugin.tool(name="greet", description="Answers from a thread", parameters=ONE_WORD)
async def greet(ctx, word="master"):
    return await trio.to_thread.run_sync(lambda: f"{GREETING} {word}")


@plugin.tool(name="hold_loop", description="Holds the event loop until it is interrupted")
async def hold_loop(ctx):
    time.sleep(3600)


@plugin.tool(name="hold_thread", description="Leaves a thread that outlasts the daemon")
async def hold_thread(ctx):
    await trio.to_thread.run_sync(time.sleep, 3600)


@plugin.on("hurt")
async def cry(entry):
    await plugin.say(f"{entry.server}/{entry.maid}", "好痛")
