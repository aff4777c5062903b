"""A client of each public surface of release 0.1.0. Each yields what it saw, under a name.

They import none of our code. `record.py` wrote what they saw of the release into `answers-0.1.0.json`.
"""

import http.client
import json
import re
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import trustme

from tests.release.mod import ALEX, ANN, BEA, CAT, FARM, IDLE, Mod, maid, running_mod

HERE = Path(__file__).parent
PATIENCE = 60


class Daemon:
    def __init__(self, command, folder, mod):
        self.command, self.folder, self.mod = command, folder, mod

    def run(self, *words, **options):
        return subprocess.run(
            [*self.command, *words], capture_output=True, cwd=self.folder, timeout=PATIENCE, **options
        )

    @contextmanager
    def request(self, method, **params):
        """Gives the lines that come back, decoded."""
        with socket.socket(socket.AF_UNIX) as sock, sock.makefile("rb") as lines:
            sock.settimeout(PATIENCE)
            sock.connect(str(self.folder / "s"))
            request = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
            sock.sendall(json.dumps(request).encode() + b"\n")
            yield map(json.loads, lines)

    def ask(self, method, **params):
        with self.request(method, **params) as lines:
            return next(lines)

    def wait_until(self, holds):
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            try:
                if holds(self.ask("status")["result"]["servers"]["home"]):
                    return
            except OSError:
                pass
            time.sleep(0.05)
        raise TimeoutError((self.folder / "log").read_text())

    @contextmanager
    def open_http(self, verb, path, body=None, token="bot-secret", **headers):
        tls = ssl.create_default_context(cafile=self.folder / "ca.pem")
        with closing(
            http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE, context=tls)
        ) as web:
            headers |= {"Authorization": f"Bearer {token}"} if token else {}
            web.request(verb, quote(path, safe="/?=&,"), body and json.dumps(body), headers)
            yield web.getresponse()

    def http(self, *args, **options):
        with self.open_http(*args, **options) as reply:
            media, text = reply.headers.get_content_type(), reply.read().decode()
            seen = {"status": reply.status, "media": media}
            seen |= {"retry_after": reply.headers["Retry-After"]} if reply.status == 429 else {}
            return seen | {"body": json.loads(text) if media == "application/json" else text}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as sock:
        return sock.getsockname()[1]


@contextmanager
def running_daemon(command, mod, config="maidlink.toml", plugin="plugin.py", store=None):
    with tempfile.TemporaryDirectory(dir="/tmp") as name, running_mod(mod):
        daemon = Daemon(command, folder := Path(name), mod)
        daemon.port = free_port()
        config = (HERE / config).read_text("utf-8").replace("GAME_PORT", str(mod.port))
        config = config.replace('[http]\naddress = "127.0.0.1:0"', f'[http]\naddress = "{daemon.port}"')
        (folder / "maidlink.toml").write_text(config, "utf-8")
        (folder / "plugin.py").write_bytes((HERE / plugin).read_bytes())
        if store:
            (folder / "state").mkdir()
            (folder / "state/maidlink.db").write_bytes(store.read_bytes())
        (folder / "token").write_text("file-secret\n")
        (folder / "usercache.json").write_text(json.dumps([{"name": "Alex", "uuid": ALEX}]))
        certificate = (authority := trustme.CA()).issue_cert("127.0.0.1")
        authority.cert_pem.write_to_path(folder / "ca.pem")
        certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
        certificate.private_key_pem.write_to_path(folder / "key.pem")
        with (folder / "log").open("w") as log:
            process = subprocess.Popen([*command, "run"], cwd=folder, stderr=log)
        try:
            daemon.wait_until(lambda server: server["state"] == "live")
            yield daemon
        finally:
            process.kill()
            process.wait()


def first(events, type):
    return next(event for event in events if event.get("params", event).get("type") == type)


def socket_client(daemon):
    switch = {"tool": "switch_work_task", "args": {"task_id": "Farm"}}
    requests = [
        ("help", {}),
        ("maids", {"server": "home", "owner": "Alex", "keys": ["healthy"]}),
        ("maid", {"maid": "home/ann"}),
        ("context", {"maid": ANN}),
        ("query", {"maid": "Ann", "category": "effects"}),
        ("query", {"maid": "Ann", "category": "seen"}),
        ("tools", {}),
        ("tools", {"maid": "Ann"}),
        ("bind", {"chat": "c", "owner": "Steve"}),
        ("bind", {"chat": "c", "maid": "Bea", "access": "control"}),
        ("bindings", {"chat": "c"}),
        ("turn", {"chat": "c", "message": "你好"}),
        ("call", {"maid": "Ann", "chat": "c", **switch}),
        ("call", {"maid": "Ann", "chat": "c", "player": "Steve", "timeout": 30, **switch}),
        ("call", {"maid": "Ann", "tool": "switch_work_task", "args": {"task_id": "fly"}}),
        ("call", {"maid": "Ann", "tool": "query_game_context", "args": {"category_id": "effects"}}),
        ("wake", {"chat": "c", "plugin": "visits", "turns": 2}),
        ("turn", {"chat": "c", "message": "hello", "maid": "Ann"}),
        ("plugins", {"chat": "c"}),
        ("unbind", {"chat": "c", "maid": "Bea"}),
        ("unbind", {"chat": "c", "owner": "Steve"}),
        ("maid", {"maid": "Nobody"}),
        ("maid", {"maid": "0b5a0f0e"}),
        ("maid", {}),
        ("no_such_method", {}),
        ("status", {}),
    ]
    for code in ("NO_CHANGE", "MISSING_REQUIRED_ITEM", "PARTIAL_OK", "EXPIRED", "REJECTED", "UNKNOWN", "NEW"):
        requests.append(("call", {"maid": "Ann", "tool": "answer", "args": {"code": code}}))
    for method, params in requests:
        yield f"{method} {json.dumps(params, ensure_ascii=False)}", daemon.ask(method, **params)

    with daemon.request("watch", server="home", keys=["effects", "healthy"]) as events:
        yield "watch", next(events)
        daemon.mod.send_numbered("delta", set={ANN: {"healthy": "9.0 (max 20.0)", "effects": None}})
        yield "event change", first(events, "change")
        daemon.mod.send_numbered("delta", add={CAT: maid("Cat", None)})
        yield "event arrival", first(events, "arrival")
        daemon.mod.send_numbered("delta", remove={CAT: "died"})
        yield "event departure", first(events, "departure")
        yield "a departed maid", daemon.ask("maid", maid="Cat")
        yield "a command to a departed maid", daemon.ask("call", maid="Cat", **switch)
        daemon.ask("call", maid="Bea", **switch)
        yield "event command", next(each for each in events if each["params"]["data"].get("code") == "OK")
        with daemon.request("trace", server="home") as frames:
            yield "trace", next(frames)
            yield "resync", daemon.ask("resync", server="home")
            yield (
                "event frame",
                next(each for each in frames if each["params"]["data"]["frame"]["type"] == "resync"),
            )
        daemon.mod.send_numbered("delta", set={"unknown": {"healthy": "1"}})
        yield "event link", first(events, "link")
    daemon.mod.heard_resync.wait(30)  # The trace shows a frame before the mod's thread has read it.
    # To a mod, a command's id is any string.
    frames = [each | {"id": type(each["id"]).__name__} if "id" in each else each for each in daemon.mod.heard]
    yield "frames to the mod", {"authorization": daemon.mod.authorization, "frames": frames}


def cli_client(daemon):
    for line in (
        "help",
        "maids --server home --owner Steve",
        "maid Ann",
        "context Ann",
        "query Ann effects",
        "tools Ann",
        "bind c --maid Ann --access control",
        "bindings c",
        "call Ann switch_work_task task_id=farm --timeout 30 --chat c --player Steve",
        'call Ann answer {"code":"REJECTED"}',
        "wake c visits 1",
        "turn c hello --maid Ann",
        "plugins",
        "unbind c --maid Ann",
        "status",
        "context Nobody",
        "resync home",
    ):
        done = daemon.run(*line.split(), "--json", "--socket", "s")
        yield line, {"status": done.returncode, "output": json.loads(done.stdout)}
    (daemon.folder / "bad.toml").write_text("[oops]")
    for line in ("--version", "context", "status --socket missing", "config check --config bad.toml"):
        yield line, {"status": daemon.run(*line.split()).returncode}


def flags_client(daemon):
    methods = "help status maids maid context query tools call turn bind unbind bindings plugins wake watch"
    others = "resync trace check demo init mcp nekro-plugin run sim top"
    for line in [*methods.split(), *others.split(), "config check"]:
        options = daemon.run(*line.split(), "--help").stdout.decode().partition("\nOptions:")[2]
        yield line, {"flags": re.findall(r"^  (?:-\w, )?(--[\w-]+)", options, re.MULTILINE)}


def config_client(daemon):
    done = daemon.run("config", "check", "--json")
    yield "config check", {"status": done.returncode, "settings": json.loads(done.stdout)}


def http_client(daemon):
    switch = ("POST", "/v1/maids/Ann/tools/switch_work_task", {"task_id": "farm"})
    for token, *request in (
        ("bot-secret", "GET", "/v1/maids?server=home&owner=Steve&keys=healthy,effects"),
        ("bot-secret", "GET", "/v1/maids/Ann?server=home"),
        ("bot-secret", "GET", "/v1/maids/Ann/context"),
        ("bot-secret", "GET", "/v1/maids/Ann/context/effects"),
        ("bot-secret", "GET", "/v1/maids/Ann/tools"),
        ("bot-secret", "PUT", "/v1/chats/群/maids", {"maid": "Ann", "access": "control"}),
        ("bot-secret", "GET", "/v1/chats/群/maids"),
        ("bot-secret", "POST", "/v1/chats/群/wake", {"plugin": "visits", "turns": 1}),
        ("bot-secret", "POST", "/v1/chats/群/turn", {"message": "hello", "maid": "Ann"}),
        ("bot-secret", "POST", f"{switch[1]}?chat=群&player=Steve&timeout=30", switch[2]),
        ("bot-secret", "DELETE", "/v1/chats/群/maids?maid=Ann"),
        ("bot-secret", "GET", "/v1/status"),
        ("bot-secret", "GET", "/v1/maids?no_such_param=1"),
        ("bot-secret", "GET", "/v1/maids/0b5a0f0e"),
        ("bot-secret", "PUT", "/v1/maids"),
        ("file-secret", "GET", f"/v1/maids/{BEA}"),
        ("file-secret", *switch),
        ("slow-secret", *switch),
        ("slow-secret", "POST", switch[1], {"task_id": "idle"}),
        ("wrong", "GET", "/v1/maids"),
        (None, "GET", "/healthz"),
    ):
        yield f"{token} {json.dumps(request, ensure_ascii=False)}", daemon.http(*request, token=token)
    paths = daemon.http("GET", "/openapi.json", token=None)["body"]["paths"]
    yield "openapi", {"routes": [f"{verb} {path}" for path, verbs in paths.items() for verb in verbs]}
    daemon.wait_until(lambda server: server["tick_rate"] is not None)
    metrics = daemon.http("GET", "/metrics")
    series = re.findall(r'^(maidlink_\w+{.*"home".*}) ', metrics.pop("body"), re.MULTILINE)
    yield "metrics", metrics | {"series": [each for each in series if "_created" not in each]}
    with daemon.open_http("GET", "/v1/events?maid=Ann&keys=effects") as reply:
        daemon.mod.send_numbered("delta", set={ANN: {"effects": "Speed"}})
        lines = iter(reply.readline, b"")
        next(line for line in lines if line == b"event: change\n")
        event = json.loads(next(lines).removeprefix(b"data: "))
        yield "events", {"media": reply.headers.get_content_type(), "event": event}


def mcp_client(daemon):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = {"initialize": ("initialize", hello), "list": ("tools/list", {})}
    for name, arguments in (
        ("list_maids", {}),
        ("get_context", {"maid": "Ann"}),
        ("query_game_context", {"maid": "Ann", "category_id": "effects"}),
        ("switch_work_task", {"maid": "Bea", "task_id": FARM}),
        ("switch_work_task", {"task_id": IDLE}),
        ("answer", {"maid": "Ann", "code": "REJECTED"}),
    ):
        messages[f"{name} {json.dumps(arguments)}"] = ("tools/call", {"name": name, "arguments": arguments})
    headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "encoding": "utf-8"}
    with subprocess.Popen([*daemon.command, "mcp", "--socket", "s"], cwd=daemon.folder, **pipes) as stdio:
        for name, (method, params) in messages.items():
            request = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
            print(json.dumps(request), file=stdio.stdin, flush=True)
            over_stdio = next(reply for reply in map(json.loads, stdio.stdout) if "id" in reply)
            if method == "initialize":
                print(
                    '{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=stdio.stdin, flush=True
                )
            # A client that accepts both must be ready for either.
            body = daemon.http("POST", "/mcp", request, **headers)["body"]
            over_http = (
                body if isinstance(body, dict) else json.loads(re.search("^data: (.*)", body, re.M)[1])
            )
            for transport, reply in (("stdio", over_stdio), ("http", over_http)):
                if name.startswith("list_maids"):
                    reply["listed"] = json.loads(reply["result"]["content"][0].pop("text"))
                yield f"{transport} {name}", reply


CLIENTS = {
    "socket": socket_client,
    "cli": cli_client,
    "flags": flags_client,
    "config": config_client,
    "http": http_client,
    "mcp": mcp_client,
}


def seen_by(client, daemon):
    """What a client yields, without the folder and the ports of this run."""
    text = json.dumps(dict(client(daemon))).replace(str(daemon.folder), "FOLDER")
    return json.loads(re.sub(r"127\.0\.0\.1:\d+", "127.0.0.1:PORT", text))


def answers(command, surface):
    with running_daemon(command, Mod()) as daemon:
        return seen_by(CLIENTS[surface], daemon)
