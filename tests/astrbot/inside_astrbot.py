"""Runs the published AstrBot in the folder ASTRBOT_ROOT, with no web UI. It runs in AstrBot's Python.

Each line of its input is a Python expression, which may await. Its value comes back as a line of JSON.
It refuses to look up or dial any host but loopback, and notes every try in the file `dialled`.
"""

import ast
import asyncio
import inspect
import json
import os
import sys

ROOT = os.environ["ASTRBOT_ROOT"]
NAME = "astrbot_plugin_maidlink"
LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
dialled = os.open(f"{ROOT}/dialled", os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def only_loopback(event, args):
    if event in LOOKUPS:
        host, port = args[0], None
    elif event in ("socket.connect", "socket.sendto", "socket.sendmsg") and isinstance(args[1], tuple):
        host, port = args[1][:2]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host
    os.write(dialled, json.dumps([host, port]).encode() + b"\n")
    if host != "127.0.0.1":
        raise PermissionError(f"the test does not let AstrBot reach {host}")


def module(name):
    return sys.modules[f"data.plugins.{NAME}.{name}"]


def our_tasks():
    codes = [getattr(task.get_coro(), "cr_code", None) for task in asyncio.all_tasks()]
    return [code.co_name for code in codes if code and NAME in code.co_filename]


def add_official_qq(core, posts):
    """AstrBot's real adapter as it is after a start, though never run. Tencent's API is the list `posts`."""
    from astrbot.core.platform.sources.qqofficial.qqofficial_platform_adapter import QQOfficialPlatformAdapter

    async def post(**params):
        posts.append(params)
        return {"id": "1"}

    config = {"id": "official", "appid": "1", "secret": "s", "enable_group_c2c": True}
    adapter = QQOfficialPlatformAdapter(config | {"enable_guild_direct_message": False}, {}, core.event_queue)
    adapter.client.api.post_group_message = adapter.client.api.post_message = post
    core.platform_manager.platform_insts.append(adapter)


async def main(answers):
    from astrbot.core import LogBroker, core_lifecycle, db_helper, sp

    core_lifecycle.update_llm_metadata = lambda: asyncio.sleep(0)  # Its catalogue of models has no setting.
    core = core_lifecycle.AstrBotCoreLifecycle(LogBroker(), db_helper)
    await core.initialize()
    running = asyncio.create_task(core.start())

    def plugin():
        return core.star_context.get_registered_star(NAME).star_cls

    names = globals() | {"core": core, "plugin": plugin, "sp": sp}
    while line := await asyncio.to_thread(sys.stdin.readline):
        value = eval(compile(line, "the test", "eval", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
        print(json.dumps(await value if inspect.isawaitable(value) else value, default=repr), file=answers)
    await core.stop()
    running.cancel()


sys.addaudithook(only_loopback)
sys.path.insert(0, ROOT)
with open(os.dup(1), "w", buffering=1) as output:
    os.dup2(2, 1)
    asyncio.new_event_loop().run_until_complete(main(output))
os._exit(0)  # Its libraries leave threads behind.
