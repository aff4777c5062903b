import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import trio

from tests.support.http import http_daemon
from tests.support.rig import REIMU, TLM

EXAMPLE = Path(__file__).parents[2] / "docs/examples/tool_loop.py"


class ScriptedModel(BaseHTTPRequestHandler):
    """It asks for the farm task, and then repeats the result."""

    def do_POST(self):
        self.server.asked.append(body := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        call = {"id": "1", "function": {"name": "switch_work_task", "arguments": '{"task_id": "farm"}'}}
        last = body["messages"][-1]
        message = {"content": last["content"]} if last["role"] == "tool" else {"tool_calls": [call]}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"role": "assistant"} | message}]}).encode())


async def test_the_example_switches_her_task(folder, nursery):
    with HTTPServer(("127.0.0.1", 0), ScriptedModel) as model:
        model.asked = []
        Thread(target=lambda: [model.handle_request() for _ in range(2)], daemon=True).start()
        async with http_daemon(folder, nursery) as live:
            env = {"MAIDLINK_URL": live.url, "MAIDLINK_CLIENT_TOKEN": "control", "OPENAI_API_KEY": "k"}
            env |= {"OPENAI_BASE_URL": f"http://127.0.0.1:{model.server_port}/v1", "OPENAI_MODEL": "m"}
            command = [sys.executable, EXAMPLE, REIMU, "去种田"]
            done = await trio.run_process(command, env=os.environ | env, capture_stdout=True)
    assert (
        done.stdout.decode() == f"OK: Switched to task {TLM}farm\n"
        and live.game.maids[0].task == TLM + "farm"
    )
    assert model.asked[0]["messages"][1]["content"].endswith("idle\n</context>\n去种田")
