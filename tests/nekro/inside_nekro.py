"""Real Nekro Agent in this process. Only the model and Docker are stood in for."""

import asyncio
import importlib
import importlib.util
import json
import os
import shutil
import sys
import time
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from processes import PATIENCE, free_port

KEY = "maidlink.maidlink"
ADMIN, STEVE, ALEX, STRANGER = "1", "10", "20", "30"  # Accounts in the chat app.
_ids = count(1)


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
    def __init__(self, home, runner):
        self.home, self.run, self.exchange = home, runner.run, Exchange([])
        installed = Path(importlib.util.find_spec("nekro_agent").origin).parent
        (home / "nekro_agent").symlink_to(installed)
        (home / "plugins/builtin").mkdir(parents=True)
        shutil.copy(installed.parent / "plugins/builtin/basic.py", home / "plugins/builtin")
        # Each script imports this, for charts. The real one takes a second to load.
        (home / "sandbox/matplotlib").mkdir(parents=True)
        (home / "sandbox/matplotlib/__init__.py").touch()
        (home / "sandbox/matplotlib/pyplot.py").write_text("rcParams = {}")
        (home / "data/configs").mkdir(parents=True)
        config = {
            "ENABLE_NEKRO_CLOUD": False,
            "PLUGIN_ENABLED": [KEY, "KroMiose.basic"],
            "SUPER_USERS": [ADMIN],
        }
        (home / "data/configs/nekro-agent.yaml").write_text(json.dumps(config))
        os.chdir(home)
        os.environ["NEKRO_DATA_DIR"] = str(home / "data")

    async def start(self):
        import nekro_agent  # noqa: F401
        from nekro_agent.adapters import loaded_adapters
        from nekro_agent.adapters.web.adapter import WebAdapter
        from nekro_agent.core.config import config
        from nekro_agent.routers.rpc import router
        from nekro_agent.services.agent import run_agent
        from nekro_agent.services.plugin.collector import plugin_collector
        from tortoise import Tortoise

        await Tortoise.init(db_url="sqlite://:memory:", modules={"models": ["nekro_agent.models"]})
        await Tortoise.generate_schemas()
        port, app = free_port(), FastAPI()
        app.include_router(router, prefix="/api")
        app.post("/v1/chat/completions")(self._model)
        self._server = uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=port, log_level="error"))
        self._serving = asyncio.create_task(self._server.serve())
        run_agent.limited_run_code = self._run_script
        group = config.MODEL_GROUPS["default"]
        group.BASE_URL, group.API_KEY, group.CHAT_MODEL = f"http://127.0.0.1:{port}/v1", "none", "scripted"
        config.AI_REQUEST_STREAM_MODE, config.SANDBOX_CHAT_API_URL = False, f"http://127.0.0.1:{port}/api"
        loaded_adapters["web"] = self.adapter = WebAdapter()
        await plugin_collector.init_plugins()
        self.config, self.collector, self.plugin = config, plugin_collector, plugin_collector.get_plugin(KEY)
        assert [each.stack_trace for each in plugin_collector.failed_plugins.values()] == [], (
            "it failed to load"
        )

    async def stop(self):
        from tortoise import Tortoise

        try:
            await self.collector.cleanup_all_plugins()
            self._server.should_exit = True
            await self._serving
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

    async def _model(self, request: Request):
        exchange, content = self.exchange, (await request.json())["messages"][-1]["content"]
        exchange.prompts.append(
            content if isinstance(content, str) else "".join(part["text"] for part in content)
        )
        if exchange.during and len(exchange.prompts) == 1:
            await exchange.during()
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

        folder = self.home / "sandbox"
        (folder / "api_caller.py").write_text(await get_api_caller_code("sandbox", from_chat_key, ctx))
        (folder / "script.py").write_text(f"{CODE_PREAMBLE}\n{code_run_data.code_content}")
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-B", folder / "script.py"),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            env=os.environ | {"no_proxy": "127.0.0.1"},
        )
        output = (await process.communicate())[0].decode()
        stop = {0: Stop.NORMAL, 8: Stop.AGENT, 11: Stop.MULTIMODAL_AGENT}.get(process.returncode, Stop.ERROR)
        return limited_text_output(output, limit=1000), output, stop.value


class Chat:
    """A group on Nekro's web adapter."""

    def __init__(self, nekro):
        from nekro_agent.api.schemas import AgentCtx

        self.nekro, self.channel, self._read = nekro, f"group_{next(_ids)}", 0
        self.key = nekro.adapter.build_chat_key(self.channel)
        self.settings = nekro.plugin.get_config()
        self.ctx = AgentCtx(from_chat_key=self.key, adapter_key="web")

    async def post(self, text, user, to_the_bot=True):
        from nekro_agent.adapters.interface import PlatformChannel, PlatformMessage, PlatformUser
        from nekro_agent.adapters.interface.collector import collect_message
        from nekro_agent.schemas.chat_message import ChatMessageSegment, ChatType

        await collect_message(
            self.nekro.adapter,
            PlatformChannel(channel_id=self.channel, channel_name=self.channel, channel_type=ChatType.GROUP),
            PlatformUser(platform_name="web", user_id=user, user_name=f"user {user}"),
            PlatformMessage(
                message_id=str(next(_ids)),
                sender_id=user,
                sender_name=f"user {user}",
                content_text=text,
                content_data=[ChatMessageSegment(type="text", text=text)],
                is_tome=to_the_bot,
            ),
        )

    def received(self):
        """What the bot has posted since the last look."""
        from nekro_agent.models.db_chat_message import DBChatMessage

        async def fetch():
            own = DBChatMessage.filter(chat_key=self.key, sender_id="-1", id__gt=self._read)
            return await own.exclude(sender_name="SYSTEM").order_by("id")

        rows = self.nekro.run(fetch())
        self._read = rows[-1].id if rows else self._read
        return [
            row.content_text.removeprefix(self.nekro.config.AI_COMMAND_OUTPUT_PREFIX).strip() for row in rows
        ]

    def set_status(self, status):
        """As in Nekro's web UI: active, observe or disabled."""
        from nekro_agent.models.db_chat_channel import DBChatChannel

        channel = self.nekro.run(DBChatChannel.get_channel(chat_key=self.key))
        self.nekro.run(channel.set_channel_status(status))

    def send(self, command, user=ADMIN):
        """Type a command into the group, and give the reply."""
        self.nekro.run(self.post(command, user))
        [reply] = self.received()
        return reply

    def expect(self, *scripts, during=None):
        """Give the model its scripts for the next run."""
        self.nekro.exchange = Exchange(list(scripts), during=during)

    def finish(self):
        """Wait until the run that was expected has ended."""
        from nekro_agent.services.message_service import message_service

        exchange = self.nekro.exchange
        self.nekro.wait_for(lambda: exchange.prompts and self.key not in message_service.running_tasks)
        exchange.replies = self.received()
        return exchange

    def ask(self, text, *calls, user=STEVE, during=None):
        """A whole conversation, in which the model makes these calls and then replies."""
        self.expect(*calls, 'send_msg_text(_ck, "reply " + __import__("uuid").uuid4().hex)', during=during)
        self.nekro.run(self.post(text, user))
        exchange = self.finish()
        assert len(exchange.replies) == 1, exchange.prompts[-1]
        return exchange

    # These three go to one part of Nekro, and leave out the rest of a conversation.

    def prompt(self):
        from nekro_agent.services.agent.templates.plugin import render_plugins_prompt

        return self.nekro.run(render_plugins_prompt([self.nekro.plugin], self.ctx))

    def model(self, method, *args, **kwargs):
        return self.nekro.run(self.nekro.collector.get_method(method)(self.ctx, *args, **kwargs))

    def type(self, line, user=ADMIN, super_user=True):
        from nekro_agent.services.command.registry import command_registry
        from nekro_agent.services.command.schemas import CommandExecutionContext, CommandRequest

        name, _, args = line[1:].partition(" ")
        context = CommandExecutionContext(
            user_id=user, chat_key=self.key, username=user, adapter_key="web", is_super_user=super_user
        )

        async def execute():
            request = CommandRequest(context=context, command_name=name, raw_args=args)
            return [response async for response in command_registry.execute(request)][-1]

        response = self.nekro.run(execute())
        return f"{response.status.value}: {response.message}"
