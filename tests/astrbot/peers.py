"""A scripted model, a QQ client that speaks OneBot 11, and AstrBot as a process between them."""

import json
import os
import subprocess
import threading
import time
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.nekro.processes import free_port, wait_for

BOT, ADMIN, STEVE, STRANGER = 10000, 10001, 10002, 10003
SETTINGS = "data/config/astrbot_plugin_maidlink_config.json"


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


class Request:
    def __init__(self, body):
        self.size, self.body = len(body), json.loads(body)
        *earlier, self.last = map(text_of, self.body["messages"])
        self.history = "\n".join(earlier)
        self.tools = {each["function"]["name"]: each["function"] for each in self.body.get("tools", ())}


class Model:
    """Takes a step of its script for each request, and says 好的 when there is none.

    A step is a text, a tool's name with its arguments, an HTTP status, or a function that gives one of these.
    """

    def __init__(self):
        self.script, self.requests = deque(), []
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = Request(self.rfile.read(int(self.headers["Content-Length"])).decode())
                status, answer = model._answer(request)
                with suppress(OSError):
                    self.send_response(status)
                    self.send_header("Content-Type", "application/json")
                    self.end_headers()
                    self.wfile.write(json.dumps(answer).encode())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self.server.server_port
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def will(self, *steps):
        self.script, self.requests = deque(steps), []

    def _answer(self, request):
        step = self.script.popleft() if self.script else "好的"
        self.requests.append(request)
        step = step() if callable(step) else step
        if isinstance(step, int):
            return step, {"error": {"message": "the model is broken"}}
        message = {"role": "assistant", "content": step}
        if isinstance(step, tuple):
            function = {"name": step[0], "arguments": json.dumps(step[1])}
            call = {"id": f"call_{time.monotonic_ns()}", "type": "function", "function": function}
            message |= {"content": step[2] if step[2:] else None, "tool_calls": [call]}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return 200, {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}


class QQ:
    def __init__(self, port):
        self.port, self.sent, self._ids = port, [], count(1)

    def connect(self):
        def connected():
            headers = {"X-Self-ID": str(BOT), "X-Client-Role": "Universal"}
            with suppress(OSError):
                return connect(
                    f"ws://127.0.0.1:{self.port}/ws", additional_headers=headers, proxy=None
                ).__enter__()

        self.socket = wait_for(connected)
        threading.Thread(target=self._answer_actions, args=[self.socket], daemon=True).start()

    def _answer_actions(self, socket):
        with suppress(ConnectionClosed):
            for action in map(json.loads, socket):
                if action["action"].startswith("send_"):
                    self.sent.append(action["params"])
                answer = {"status": "ok", "retcode": 0, "data": {"message_id": 1}, "echo": action["echo"]}
                socket.send(json.dumps(answer))

    def write(self, group, user, text, name):
        event = {
            "post_type": "message",
            "message_type": "group" if group else "private",
            "sub_type": "normal" if group else "friend",
            "time": int(time.time()),
            "self_id": BOT,
            "message_id": next(self._ids),
            "user_id": user,
            "message": [{"type": "text", "data": {"text": text}}],
            "sender": {"user_id": user, "nickname": name, "role": "owner"},
        }
        self.socket.send(json.dumps(event | ({"group_id": group} if group else {})))


class Chat:
    """A group, or with no `group` Steve's private chat."""

    def __init__(self, bot, group):
        self.qq, self.model, self.group = bot.qq, bot.model, group
        self._start = len(self.qq.sent)

    @property
    def posts(self):
        """A segment that is not text, such as a mention, is shown in braces."""
        return [
            "".join(each["data"].get("text") or f"{{{each['type']}}}" for each in post["message"])
            for post in self.qq.sent[self._start :]
            if post.get("group_id") == self.group
        ]

    def send(self, text, user=STEVE, name="小王"):
        """Gives the bot's next post."""
        before = len(self.posts)
        self.qq.write(self.group, user, text, name)
        return wait_for(lambda: self.posts[before:])[0]

    def ask(self, text, *steps, user=STEVE, name="小王"):
        """Gives the run's last request to the model."""
        self.model.will(*steps)
        assert self.send(f"/{text}" if self.group else text, user, name) == "好的"
        assert len(self.model.requests) == len(steps) + 1
        return self.model.requests[-1]


class AstrBot:
    def __init__(self, root):
        self.root, self.model, self.qq, self.process = root, Model(), QQ(free_port()), None
        here = f"http://127.0.0.1:{self.model.port}"
        source = {"type": "openai_chat_completion", "provider_type": "chat_completion", "provider": "openai"}
        platform = {"type": "aiocqhttp", "ws_reverse_host": "127.0.0.1", "ws_reverse_port": self.qq.port}
        config = {
            "config_version": 5,
            "admins_id": [str(ADMIN)],
            "dashboard": {"enable": False},
            "agent_runner": {"runner_type": "local", "config": {"model": {"request_max_retries": 1}}},
            "disable_metrics": True,
            "t2i_endpoint": here,
            "pypi_index_url": here,
            "platform_settings": {"rate_limit": {"count": 0}},
            "provider_sources": [
                source | {"id": "s", "enable": True, "key": ["k"], "api_base": f"{here}/v1"}
            ],
            "provider": [
                {"id": "m", "provider_source_id": "s", "model": "m", "enable": True}
                | {"modalities": ["text", "tool_use"]}
            ],
            "platform": [platform | {"id": "qq", "enable": True}],
        }
        (root / "data/plugins").mkdir(parents=True)
        (root / "data/cmd_config.json").write_text(json.dumps(config))

    def start(self):
        environment = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # Compiling its imports takes most of a first start.
        with (self.root / "log").open("a") as log:
            self.process = subprocess.Popen(
                [os.environ["ASTRBOT_PYTHON"], "-P", Path(__file__).with_name("inside_astrbot.py")],
                env=environment | {"ASTRBOT_ROOT": str(self.root)},
                cwd=self.root,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )
        self.set(state_timeout=20)  # For a busy machine. It also shows that the plugin has loaded.
        self.qq.connect()

    def do(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, self.log[-5000:]
        return json.loads(answer)

    def set(self, **settings):
        self.do(f"plugin().bot._config.update({settings!a})")

    @property
    def log(self):
        return (self.root / "log").read_text(encoding="utf-8")

    def dialled(self):
        return {tuple(json.loads(line)) for line in (self.root / "dialled").read_text().splitlines()}

    def stop(self):
        if self.process:
            try:
                self.process.communicate(timeout=60)
            finally:
                self.process.kill()
                self.process = None
