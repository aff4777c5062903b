"""Real Nekro Agent and NoneBot in this process. The model, QQ and Docker are stood in for."""

import asyncio
import importlib
import importlib.util
import json
import os
import re
import shutil
import sys
import time
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from processes import PATIENCE, free_port
from qq import ADMIN, BOT, QQ, STEVE

KEY = "maidlink.maidlink"
FAIL = "the model's service answers with an error"  # In place of a script, for all that follow.
REPLY = 'send_msg_text(_ck, "reply " + __import__("uuid").uuid4().hex)'  # Nekro drops one that it repeats.
_groups = count(80001)


@dataclass
class Exchange:
    """One run of the model: the last message of each request to it, and what the chat received."""

    scripts: list[str]
    prompts: list[str] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)
    during: object = None  # A coroutine function that runs while the model writes its first script.

    @property
    def state(self):
        """What the plugin put in front of the first request."""
        return (
            self.prompts[0]
            .partition('module_name="maidlink">\n')[2]
            .partition("\n</plugin_runtime_context>")[0]
        )

    @property
    def results(self):
        """What the model read after each of its calls."""
        return [each.partition("Attention: the code AFTER")[0].strip() for each in self.prompts[1:]]


class Nekro:
    """Its settings are the defaults, but for the model, the admin, the bot's number and its cloud."""

    def __init__(self, home, runner):
        self.home, self.data, self.run, self.exchange = home, home / "data", runner.run, Exchange([])
        installed = Path(importlib.util.find_spec("nekro_agent").origin).parent
        (home / "nekro_agent").symlink_to(installed)
        (home / "plugins/builtin").mkdir(parents=True)
        for name in ("basic.py", "plugin_activation.py"):
            shutil.copy(installed.parent / "plugins/builtin" / name, home / "plugins/builtin")
        # Each script imports this, for charts. The real one takes a second to load.
        (home / "sandbox/matplotlib").mkdir(parents=True)
        (home / "sandbox/matplotlib/__init__.py").touch()
        (home / "sandbox/matplotlib/pyplot.py").write_text("rcParams = {}")
        (self.data / "configs").mkdir(parents=True)
        config = {
            "ENABLE_NEKRO_CLOUD": False,
            "PLUGIN_ENABLED": [KEY, "KroMiose.basic", "KroMiose.plugin_activation"],
            "SUPER_USERS": [ADMIN],
        }
        (self.data / "configs/nekro-agent.yaml").write_text(json.dumps(config))
        os.chdir(home)
        os.environ["NEKRO_DATA_DIR"] = str(self.data)

    async def start(self):
        import nonebot
        from nonebot.adapters.onebot.v11 import Adapter

        nonebot.init()
        nonebot.get_driver().register_adapter(Adapter)

        from nekro_agent.adapters import init_adapters, loaded_adapters
        from nekro_agent.core.config import config
        from nekro_agent.services.agent import run_agent
        from nekro_agent.services.plugin.collector import plugin_collector
        from tortoise import Tortoise

        # This is Nekro's own start, without PostgreSQL, Qdrant and the services that need them.
        lifespan = nonebot.get_driver()._lifespan
        lifespan._startup_funcs.clear()
        lifespan._shutdown_funcs.clear()
        await Tortoise.init(db_url="sqlite://:memory:", modules={"models": ["nekro_agent.models"]})
        await Tortoise.generate_schemas()
        await init_adapters(nonebot.get_app())
        loaded_adapters["onebot_v11"].config.BOT_QQ = BOT
        model = FastAPI()
        model.post("/v1/chat/completions")(self._model)
        self._servers = []
        own, models = await self._serve(nonebot.get_app()), await self._serve(model)
        run_agent.limited_run_code = self._run_script
        group = config.MODEL_GROUPS["default"]
        group.BASE_URL, group.API_KEY, group.CHAT_MODEL = f"http://{models}/v1", "none", "scripted"
        config.AI_REQUEST_STREAM_MODE, config.SANDBOX_CHAT_API_URL = False, f"http://{own}/api"
        await plugin_collector.init_plugins()
        self.config, self.collector, self.plugin = config, plugin_collector, plugin_collector.get_plugin(KEY)
        assert [each.stack_trace for each in plugin_collector.failed_plugins.values()] == []
        self.qq = QQ(f"ws://{own}/onebot/v11/ws")
        await self.qq.connect()

    async def _serve(self, app):
        port = free_port()
        server = uvicorn.Server(
            uvicorn.Config(app, "127.0.0.1", port, log_level="error", ws_ping_interval=None)
        )
        self._servers.append((server, asyncio.create_task(server.serve())))
        while not server.started:
            await asyncio.sleep(0.02)
        return f"127.0.0.1:{port}"

    async def stop(self):
        from tortoise import Tortoise

        try:
            await self.collector.cleanup_all_plugins()
            await self.qq.disconnect()
            for server, serving in self._servers:
                server.should_exit = True
                await serving
        finally:
            await Tortoise.close_connections()

    def module(self, name):
        return importlib.import_module(f"workdir.maidlink.{name}")

    def wait_for(self, condition):
        """Nekro runs only while a test is inside `run`."""
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline, "it did not happen in time"
            self.pause(0.05)
        return value

    def pause(self, seconds):
        self.run(asyncio.sleep(seconds))

    def fetch(self, query):
        async def wait():
            return await query

        return self.run(wait())

    def expect(self, *scripts, during=None):
        """Give the model its scripts for the next run."""
        self.exchange = Exchange(list(scripts), during=during)

    def is_idle(self):
        from nekro_agent.services.message_service import message_service

        return not (message_service.running_tasks or message_service.pending_messages)

    def finish(self):
        """Wait until the run that was expected has ended."""
        self.wait_for(lambda: self.exchange.prompts and self.is_idle())
        return self.exchange

    async def _model(self, request: Request):
        exchange, content = self.exchange, (await request.json())["messages"][-1]["content"]
        exchange.prompts.append(
            content if isinstance(content, str) else "".join(part["text"] for part in content)
        )
        if exchange.during and len(exchange.prompts) == 1:
            await exchange.during()
        if FAIL in exchange.scripts[: len(exchange.prompts)]:
            return Response(status_code=402)
        script = exchange.scripts[len(exchange.prompts) - 1 :] or ["pass"]
        message = {"role": "assistant", "content": f"```python\n{script[0]}\n```"}
        return {
            "id": "1",
            "object": "chat.completion",
            "created": 0,
            "model": "scripted",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }

    async def _run_script(self, code_run_data, from_chat_key, ctx=None, **_):
        """As Nekro's container does it: the exit status is the kind of stop, and the output is cut."""
        from nekro_agent.models.db_exec_code import ExecStopType as Stop
        from nekro_agent.services.sandbox.ext_caller import CODE_PREAMBLE, get_api_caller_code
        from nekro_agent.tools.common_util import limited_text_output

        container = f"sandbox_{from_chat_key}"
        (folder := self.home / "sandbox" / container).mkdir(exist_ok=True)
        (folder / "api_caller.py").write_text(await get_api_caller_code(container, from_chat_key, ctx))
        (folder / "script.py").write_text(f"{CODE_PREAMBLE}\n{code_run_data.code_content}")
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-B", folder / "script.py"),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            env=os.environ | {"no_proxy": "127.0.0.1", "PYTHONPATH": str(folder.parent)},
        )
        output = (await process.communicate())[0].decode()
        stop = {0: Stop.NORMAL, 8: Stop.AGENT, 11: Stop.MULTIMODAL_AGENT}.get(process.returncode, Stop.ERROR)
        return limited_text_output(output, limit=1000), output, stop.value


class Chat:
    """A new group on QQ, or the channel with that id, such as `private_10010`."""

    def __init__(self, nekro, channel=None):
        self.nekro, self.channel = nekro, channel or f"group_{next(_groups)}"
        self.key = f"onebot_v11-{self.channel}"

    async def post(self, text, user, to_the_bot=True):
        mention = f"{{@{BOT}}} " if to_the_bot and self.channel.startswith("group") else ""
        await self.nekro.qq.write(self.channel, user, mention + text)

    def received(self):
        """What QQ has shown of the bot since the last look."""
        shown = self.nekro.qq.shown.pop(self.channel, [])
        return [each.removeprefix(self.nekro.config.AI_COMMAND_OUTPUT_PREFIX).strip() for each in shown]

    def hear(self):
        messages = self.nekro.wait_for(self.received)
        assert len(messages) == 1, messages
        return messages[0]

    def send(self, command, user=ADMIN):
        """Type a command, and give the reply."""
        self.nekro.run(self.post(command, user, to_the_bot=False))
        return self.hear()

    def ask(self, text, *calls, user=STEVE, during=None):
        """A whole conversation, in which the model makes these calls and then replies."""
        self.nekro.expect(*calls, REPLY, during=during)
        self.nekro.run(self.post(text, user))
        exchange = self.nekro.finish()
        exchange.replies = self.received()
        return exchange

    def call(self, method, *args, user=STEVE, **kwargs):
        """What one method gives, in a run that this user has started."""
        from nekro_agent.api.schemas import AgentCtx

        async def call():
            ctx = await AgentCtx.create_by_chat_key(self.key)
            results.append(await self.nekro.collector.get_method(method)(ctx, *args, **kwargs))

        results = []
        self.nekro.expect(during=call)
        self.nekro.run(self.post("hello", user))
        self.nekro.finish()
        return results[0]

    def pair(self, daemon, user, player):
        [code] = re.findall(r"\b\d{6}\b", self.send(f"/maid pair {player}", user), re.ASCII)[:1]
        answer = f"notice {player}: " if daemon.dialect == "mod" else f"pairing {player}: "
        daemon.game.tell(f"pair {player} {code}", answer)
        daemon.game.tell(f"confirm {player}", answer)
        assert player in self.hear()

    def history(self):
        """All that Nekro keeps of this chat, and may show to its model."""
        from nekro_agent.models.db_chat_message import DBChatMessage

        return "\n".join(
            row.content_text for row in self.nekro.fetch(DBChatMessage.filter(chat_key=self.key))
        )

    def set_status(self, status):
        """As in Nekro's web UI: active, observe or disabled."""
        from nekro_agent.models.db_chat_channel import DBChatChannel

        channel = self.nekro.run(DBChatChannel.get_channel(chat_key=self.key))
        self.nekro.run(channel.set_channel_status(status))
