"""A scripted model, a QQ client that speaks OneBot 11, and AstrBot as a process between them."""

import json
import os
import re
import subprocess
import threading
import time
from collections import deque
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.nekro.processes import free_port, wait_for

BOT, ADMIN, STEVE, STRANGER = 10000, 10001, 10002, 10003
NICKNAMES = {STEVE: "小王", STRANGER: "路人"}
SHOWN_BUT_TIMED_OUT = "Timeout: NTEvent serviceAndMethod:NodeIKernelMsgService/sendMsg ListenerName:..."
REFUSED = "EventChecker Failed: NTEvent serviceAndMethod:NodeIKernelMsgService/sendMsg ListenerName:..."
SETTINGS = "data/config/astrbot_plugin_maidlink_config.json"
# AstrBot's rate limit counts by chat, so each test takes groups and accounts of its own from here.
numbers = count(20_000)


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


class Request:
    def __init__(self, body):
        self.size, self.body, self.time = len(body), json.loads(body), time.monotonic()
        *earlier, self.last = map(text_of, self.body["messages"])
        self.history = "\n".join(earlier)
        self.whole = json.dumps(self.body, ensure_ascii=False)
        self.tools = {each["function"]["name"]: each["function"] for each in self.body.get("tools", ())}


class Model:
    """Takes a step of its script for each request, and says 好的 when there is none.

    A step is a text, a tool's name with its arguments, an HTTP status, or a function that gives one of these.
    """

    def __init__(self):
        self.script, self.requests, self.all_requests = deque(), [], []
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

        class Server(ThreadingHTTPServer):
            request_queue_size = 64

        self.server = Server(("127.0.0.1", 0), Handler)
        self.port = self.server.server_port
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def will(self, *steps):
        self.script, self.requests = deque(steps), []

    def _answer(self, request):
        step = self.script.popleft() if self.script else "好的"
        self.requests.append(request)
        self.all_requests.append(request)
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


class Held:
    """A step that the model takes only when it is released."""

    def __init__(self, step):
        self.step, self.asked, self.release = step, threading.Event(), threading.Event()

    def __call__(self):
        self.asked.set()
        self.release.wait(60)
        return self.step


class QQ:
    """One account's NapCat. It refuses a chat that it is not in, and `mishaps` are its next posts' fates."""

    def __init__(self, port, account=BOT):
        self.port, self.account, self.sent, self._ids = port, account, [], count(1)
        self.groups, self.friends, self.mishaps, self.tries = set(), set(), deque(), 0

    def connect(self):
        def connected():
            headers = {"X-Self-ID": str(self.account), "X-Client-Role": "Universal"}
            with suppress(OSError):
                return connect(
                    f"ws://127.0.0.1:{self.port}/ws", additional_headers=headers, proxy=None
                ).__enter__()

        self.socket = wait_for(connected)
        threading.Thread(target=self._answer_actions, args=[self.socket], daemon=True).start()

    def _answer_actions(self, socket):
        with suppress(ConnectionClosed):
            for action in map(json.loads, socket):
                data = self._do(action["action"], action["params"])
                if isinstance(data, str):  # NapCat has one code for every failure.
                    answer = {"status": "failed", "retcode": 1200, "data": None, "message": data}
                else:
                    answer = {"status": "ok", "retcode": 0, "data": data}
                socket.send(json.dumps(answer | {"echo": action["echo"]}))

    def _do(self, action, params):
        if action.startswith("send_"):
            self.tries += 1
            if params.get("group_id") not in self.groups and params.get("user_id") not in self.friends:
                return REFUSED
            mishap = self.mishaps.popleft() if self.mishaps else None
            if mishap != REFUSED:
                self.sent.append(params)
            return mishap or {"message_id": 1}
        return {
            "get_group_list": [{"group_id": each} for each in self.groups],
            "get_friend_list": [{"user_id": each} for each in self.friends],
            "get_group_member_info": {"card": NICKNAMES.get(params.get("user_id"), "群友")},
        }.get(action, f"不支持的API {action}")

    def write(self, group, user, text, name=None):
        """In the text, `{@10002}` is a real mention."""
        (self.groups if group else self.friends).add(group or user)
        parts = re.split(r"\{@(\d+)}", text)
        event = {
            "post_type": "message",
            "message_type": "group" if group else "private",
            "sub_type": "normal" if group else "friend",
            "time": int(time.time()),
            "self_id": self.account,
            "message_id": next(self._ids),
            "user_id": user,
            "message": [
                {"type": "at", "data": {"qq": part}} if at % 2 else {"type": "text", "data": {"text": part}}
                for at, part in enumerate(parts)
                if part
            ],
            "sender": {"user_id": user, "nickname": name or NICKNAMES.get(user, "群友"), "role": "owner"},
        }
        self.socket.send(json.dumps(event | ({"group_id": group} if group else {})))


def shown(post):
    return "".join(each["data"].get("text") or f"{{@{each['data']['qq']}}}" for each in post["message"])


class Chat:
    """A group in which `user` writes unless another is named, or with no `group` his private chat."""

    def __init__(self, bot, group, user=STEVE, qq=None):
        self.qq, self.model, self.group, self.user = qq or bot.qq, bot.model, group, user
        self.key = f"qq:GroupMessage:{group}" if group else f"qq:FriendMessage:{user}"
        self._start = len(self.qq.sent)
        (self.qq.groups if group else self.qq.friends).add(group or user)

    @property
    def posts(self):
        key, value = ("group_id", self.group) if self.group else ("user_id", self.user)
        return [shown(post) for post in self.qq.sent[self._start :] if post.get(key) == value]

    def told(self, words):
        """Waits for a post with those words, and gives all that have them."""
        return wait_for(lambda: [post for post in self.posts if words in post])

    def write(self, text, user=None, name=None):
        self.qq.write(self.group, user or self.user, text, name)

    def send(self, text, user=None, name=None):
        """Gives the bot's next post."""
        before = len(self.posts)
        self.write(text, user, name)
        return wait_for(lambda: self.posts[before:])[0]

    def ask(self, text, *steps, user=None, name=None):
        """Gives the run's last request to the model."""
        self.model.will(*steps)
        before = len(self.posts)
        self.write(f"/{text}" if self.group else text, user, name)
        wait_for(lambda: "好的" in self.posts[before:])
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
                env=environment | {"ASTRBOT_ROOT": str(self.root), "ASTRBOT_DISABLE_METRICS": "1"},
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

    @contextmanager
    def configured(self, section, **values):
        """As when the operator saves AstrBot's own settings."""
        place = f"core.astrbot_config{f'[{section!r}]' if section else ''}"
        before = self.do(f"{{key: {place}[key] for key in {list(values)}}}")

        def save(values):
            self.do(f"{place}.update({values!a})")
            self.do("core.reload_pipeline_scheduler('default')")

        save(values)
        try:
            yield
        finally:
            save(before)

    def switch_off_in(self, chat):
        """As a session's rule does."""
        rule = f"{{{chat.key!r}: {{'disabled_plugins': [NAME]}}}}"
        self.do(f"sp.put_async('umo', {chat.key!r}, 'session_plugin_config', {rule})")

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
