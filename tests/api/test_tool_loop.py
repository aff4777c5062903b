import json
import os
import runpy
import subprocess
import sys
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import httpx
import pytest
import trio

from tests.plugins.test_plugins import EXAMPLES
from tests.support.http import client, http_daemon, http_section
from tests.support.live import live_daemon, server, start_game
from tests.support.rig import REIMU, TLM, until

EXAMPLE = Path(__file__).parents[2] / "docs/examples/tool_loop.py"
CALLS = {"去种田": ("tell_maids", '{"do": "farm"}'), "记下": ("add_chore", '{"chore": "tea"}')}


class ScriptedModel(BaseHTTPRequestHandler):
    """It calls the tool that the message asks for, and then repeats the result.

    As DeepSeek does, it wants its reasoning back. As Gemini has, it gives calls no id. As some
    firewalls do, it refuses urllib.
    """

    def do_POST(self):
        self.server.asked.append(body := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        last = body["messages"][-1]
        said = last["content"].splitlines()[-1]
        status, message = 200, {"content": said}
        if said in CALLS:
            message = {
                "tool_calls": [
                    {"id": "", "function": dict(zip(("name", "arguments"), CALLS[said], strict=True))}
                ]
            }
        reply = {"choices": [{"message": {"role": "assistant", "reasoning_content": "Hm."} | message}]}
        own = [each for each in body["messages"] if each["role"] == "assistant"]
        if (
            not all("reasoning_content" in each for each in own)
            or last.get("tool_call_id") == ""
            or "urllib" in self.headers["User-Agent"]
        ):
            said = "400"
        if said.isdigit() or self.path != "/v1/chat/completions":
            status, reply = int(said), {"error": {"message": "Your credit is used up"}}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


@pytest.fixture
def model():
    with HTTPServer(("127.0.0.1", 0), ScriptedModel) as model:
        model.asked = []
        Thread(target=model.serve_forever, args=[0.02], daemon=True).start()
        yield model
        model.shutdown()


def example(url, model, *args, **options):
    env = {"MAIDLINK_URL": f"{url}/", "MAIDLINK_CLIENT_TOKEN": "control", "OPENAI_API_KEY": "k"}
    env |= {"OPENAI_BASE_URL": f"http://127.0.0.1:{model.server_port}/v1/", "OPENAI_MODEL": "m"}
    # A request that went by the proxy would reach the model with a whole URL as its path, and be refused.
    env |= {"http_proxy": f"http://127.0.0.1:{model.server_port}", "no_proxy": "", "NO_PROXY": ""}
    return partial(
        trio.run_process, [sys.executable, EXAMPLE, *args], env=os.environ | env, check=False, **options
    )


async def test_one_message_switches_her_task_and_errors_are_shown(folder, nursery, model):
    async with http_daemon(folder, nursery) as live:
        run = partial(example, live.url, model, capture_stdout=True, capture_stderr=True)
        assert (await run(REIMU, "去种田")()).stdout.decode() == f"Switched to task {TLM}farm\n"
        assert live.game.maids[0].task == TLM + "farm"
        assert model.asked[0]["messages"][1]["content"].endswith("idle\n</context>\n去种田")
        assert all(len(tool["function"]["description"]) <= 1024 for tool in model.asked[0]["tools"])
        for args, says in [
            ((REIMU, "402"), "Your credit is used up"),
            ((REIMU, "200"), "Your credit is used up"),
            ((REIMU, "好的<｜DSML｜function_calls>"), "wrote a tool call as text"),
            (("Nobody", "hi"), "no maid is called 'Nobody'"),
            (("--follow", "c"), "has no maid's voice"),
        ]:
            done = await run(*args)()
            assert done.returncode == 1 and says in done.stderr.decode() and b"Traceback" not in done.stderr


async def test_it_follows_a_chat_with_plugins_and_across_a_restart(folder, nursery, model):
    game = await start_game(nursery)
    reimu, bubbles = game.maids[0], game.screen.bubbles
    (folder / "chores.py").write_text(EXAMPLES["chores"], encoding="utf-8")
    config = server(game.url) + '[plugins]\nload = ["chores.py"]\n' + http_section()
    async with live_daemon(folder, config) as live:
        await live.live()
        live.url = f"http://{(address := live.service.addresses['http'])}"
        async with client(live, "control") as http:
            await http.put("/v1/chats/c/maids", json={"owner": "Steve", "voice": True})
        follower = await nursery.start(example(live.url, model, "--follow", "c", stderr=subprocess.PIPE))
        assert b"Following c" in await follower.stderr.receive_some()
        for line in ("500", "记下", "去种田"):
            game.chat(reimu.id, line)
        await until(lambda: len(bubbles) == 2)
        await live.ask("say", maid=REIMU, text="unasked")
    async with live_daemon(folder, config.replace("127.0.0.1:0", address)) as live:
        await live.live()
        game.chat(reimu.id, "again")
        await until(lambda: len(bubbles) == 4)
        follower.kill()
    assert [each.text for each in bubbles] == [
        "Noted.",
        f"Switched to task {TLM}farm",
        "unasked",
        "again",
    ]
    assert len(model.asked) == 6 and reimu.task == TLM + "farm"
    last = model.asked[-1]
    assert "- tea\n" in last["messages"][-1]["content"] and last["messages"][1]["content"] == "记下"
    assert all("read_only" not in tool["function"] for tool in last["tools"])


def test_only_a_players_new_line_starts_a_run():
    follow, runs = runpy.run_path(str(EXAMPLE))["follow"], []

    def entry(kind, age):
        data = {"text": f"{kind} {age}", "player": "p"}
        return {
            "id": 1,
            "kind": kind,
            "time": time.time() - age,
            "server": "s",
            "maid": "m",
            "first_id": "m",
            "data": data,
            "text": "",
        }

    replies = {"chats": [{"voice": True}], "history": {"newest": 0}, "say": {"code": "OK", "text": ""}}
    follow.__globals__.update(
        maidlink=lambda route, *path, **params: replies[route],
        entries=lambda *args: [entry("said", 0), entry("missed", 0), entry("chat", 61), entry("chat", 30)],
        answer=lambda maid, line, *rest: runs.append(line) or {"content": ""},
    )
    follow("c")
    assert runs == ["chat 30"]


def test_a_reply_in_parts_is_spoken_as_its_words():
    parts = [
        {"type": "thinking", "thinking": "Hm."},
        {"type": "text", "text": "好的"},
        {"type": "text", "text": "。"},
    ]
    assert runpy.run_path(str(EXAMPLE))["as_speech"]({"content": parts})["content"] == "好的。"


def test_the_stream_goes_on_after_a_429_but_not_after_a_401(monkeypatch):
    example, statuses = runpy.run_path(str(EXAMPLE)), [429, 200, 502, 401]

    def respond(request):
        afters.append(request.url.params["after"])
        return httpx.Response(statuses.pop(0), content='data: {"id": 7, "name": "a\u2028b"}\n\n')

    afters, transport = [], httpx.MockTransport(respond)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    example["entries"].__globals__["maidlink_client"] = partial(
        httpx.Client, base_url="http://d", transport=transport
    )
    entries = example["entries"]("c", 3)
    assert next(entries)["id"] == 7
    with pytest.raises(example["Failed"], match="refused"):
        next(entries)
    assert afters == ["3", "3", "7", "7"]


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_a_providers_url_may_be_pasted_in_any_form(monkeypatch, path):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:11434{path}")
    monkeypatch.setenv("OPENAI_API_KEY", "k")
    assert runpy.run_path(str(EXAMPLE))["provider_client"]().base_url == "http://127.0.0.1:11434/v1/"
