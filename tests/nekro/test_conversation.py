"""One whole conversation through Nekro's agent loop. Only the model and Docker are stood in for."""

import asyncio
import sys

import uvicorn
from conftest import free_port
from fastapi import FastAPI, Request


def test_a_player_asks_and_the_model_switches_her_task(chat, nekro, daemon, monkeypatch, tmp_path):
    from nekro_agent.adapters import loaded_adapters
    from nekro_agent.adapters.interface import PlatformChannel, PlatformMessage, PlatformUser
    from nekro_agent.adapters.interface.collector import collect_message
    from nekro_agent.adapters.web.adapter import WebAdapter
    from nekro_agent.core.config import config
    from nekro_agent.models.db_exec_code import ExecStopType
    from nekro_agent.routers.rpc import router
    from nekro_agent.schemas.chat_message import ChatMessageSegment, ChatType
    from nekro_agent.services.agent import run_agent
    from nekro_agent.services.sandbox.ext_caller import get_api_caller_code

    port, prompts, finished = free_port(), [], asyncio.Event()
    scripts = ['maid_query("equipment")', 'maid_switch_task("attack")', 'print("done")']
    app = FastAPI()
    app.include_router(router, prefix="/api")

    @app.post("/v1/chat/completions")
    async def model(request: Request):
        prompts.append(str((await request.json())["messages"]))
        message = {"role": "assistant", "content": f"```python\n{scripts[len(prompts) - 1]}\n```"}
        return {
            "id": "1",
            "object": "chat.completion",
            "created": 0,
            "model": "scripted",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }

    async def run_code(code_run_data, from_chat_key, ctx=None, **_):
        stubs = await get_api_caller_code("sandbox", from_chat_key, ctx)
        (script := tmp_path / "script.py").write_text(f"{stubs}\n{code_run_data.code_content}")
        process = await asyncio.create_subprocess_exec(sys.executable, script, stdout=asyncio.subprocess.PIPE)
        output = (await process.communicate())[0].decode()
        if process.returncode != 8:
            finished.set()
        return output, output, (ExecStopType.AGENT if process.returncode == 8 else ExecStopType.NORMAL).value

    monkeypatch.setattr(run_agent, "limited_run_code", run_code)
    group = config.MODEL_GROUPS["default"]
    group.BASE_URL, group.API_KEY, group.CHAT_MODEL = f"http://127.0.0.1:{port}/v1", "none", "scripted"
    config.AI_REQUEST_STREAM_MODE, config.AI_DEBOUNCE_WAIT_SECONDS = False, 0
    config.SANDBOX_CHAT_API_URL = f"http://127.0.0.1:{port}/api"
    loaded_adapters["web"] = adapter = WebAdapter()
    chat.key = adapter.build_chat_key("group")
    chat.type("/maid.bind 十六夜咲夜 control")

    async def converse():
        server = uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=port, log_level="error"))
        serving = asyncio.create_task(server.serve())
        while not server.started:
            await asyncio.sleep(0.05)
        text = "咲夜有剑吗？有就去打怪"
        await collect_message(
            adapter,
            PlatformChannel(channel_id="group", channel_name="group", channel_type=ChatType.PRIVATE),
            PlatformUser(platform_name="web", user_id="1", user_name="Steve"),
            PlatformMessage(
                message_id="1",
                sender_id="1",
                sender_name="Steve",
                content_text=text,
                content_data=[ChatMessageSegment(type="text", text=text)],
                is_tome=True,
            ),
        )
        try:
            await asyncio.wait_for(finished.wait(), 120)
        finally:
            server.should_exit = True
            await serving

    nekro.run(converse())
    assert "- Work task: touhou_little_maid:idle" in prompts[0] and "有就去打怪" in prompts[0]
    assert "[Iron Sword]x1" in prompts[1] and "[Iron Sword]x1" not in prompts[0]
    assert "OK: Switched to task touhou_little_maid:attack" in prompts[2]
    assert daemon.ask("maid", "十六夜咲夜")["values"]["mainhand_item"] == "[Iron Sword]x1"
