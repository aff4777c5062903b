"""What each everyday request takes through each door, with a group's maids and with ten times as many."""

import subprocess
import time
from contextlib import contextmanager
from functools import partial
from statistics import median

import httpx2

from bridge.base.client import Client
from bridge.sim.demo.processes import free_port, running
from tests.bench.subject import MAIDLINK, open_subject

SIZES = (12, 120)  # Steve owns four in five, and one command takes 100 at most.
TOKEN = "t" * 32
STEVE = {"account": "qq:1"}
LINES = ("status", "where", "bag", "why {}", "history", "report", "orders", "task farm {}", "task farm all")
OF_A_MODEL = [
    *(("read_maids", {"what": what}) for what in ("roster", "history", "report")),
    ("read_maids", {"what": "equipment", "maid": "all"}),
    ("tell_maids", {"do": "farm", "maid": "all"}),
]


@contextmanager
def open_group(maids):
    """A daemon whose chat is bound to every maid. Each has been hurt and has gathered."""
    game, port = f"127.0.0.1:{free_port()}", free_port()
    client = f'name = "bot"\ntoken = "{TOKEN}"\naccess = "control"\ncommands_per_second = 1000\nburst = 10000'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with (
        running([MAIDLINK, "sim", "--listen", game, "--maids", str(maids)], **pipes) as sim,
        open_subject(
            f"ws://{game}/", maids, config=f'http.address = "{port}"\n[[http.clients]]\n{client}'
        ) as daemon,
        Client(daemon.socket) as socket,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http,
    ):
        http.headers.update({"Authorization": f"Bearer {TOKEN}", "Accept": "application/json"})
        http.post("/v1/bot", json={"players": {"qq:1": "Steve"}}).raise_for_status()
        rows = socket.ask("roster")["maids"]
        for owner in {each["owner"] for each in rows}:
            http.put("/v1/chats/group/maids", json={"owner": owner}).raise_for_status()
        for each in rows:
            sim.stdin.write(f"hurt {each['id']} 9\ngather {each['id']} wheat 9\n")
        sim.stdin.flush()
        time.sleep(4)
        yield daemon, http, next(each["id"] for each in rows if each["owner_name"] == "Steve")


def requests(daemon, http, her):
    """Each fails on a refusal, so that a quick wrong answer does not count."""

    def ask(verb, path, **options):
        result = http.request(verb, path, **options).raise_for_status().json()
        assert isinstance(result, list) or not (result.get("failed") or result.get("error")), result
        return result

    def bot(path, **body):
        return partial(ask, "POST", path, json=body | STEVE)

    def mcp(tool, **arguments):
        call = {"name": tool, "arguments": arguments}
        result = ask("POST", "/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
        assert not result["result"].get("isError"), result

    def command_line(*words):
        subprocess.run([MAIDLINK, *words, "--socket", daemon.socket], stdout=subprocess.DEVNULL, check=True)

    for line in LINES:
        yield f"/maid {line.format('NAME')}", bot("/v1/chats/group/command", line=line.format(her))
    yield "a model's tools", partial(ask, "GET", "/v1/model/tools", params={"chat": "group", "brief": True})
    yield "a model's turn", bot("/v1/chats/group/turn", message="你好", brief=True)
    for tool, args in OF_A_MODEL:
        yield f"{tool} {' '.join(args.values())}", bot("/v1/model/calls", tool=tool, args=args, chat="group")
    yield "MCP switch_work_task", partial(mcp, "switch_work_task", maid=her, task_id="farm")
    for method in ("roster", "history", "report"):
        yield f"MCP get_{method}", partial(mcp, f"get_{method}")
        yield f"GET /v1/{method}", partial(ask, "GET", f"/v1/{method}")
        yield f"maidlink {method}", partial(command_line, method)


def measure(runs):
    """Medians in milliseconds, for each of `SIZES`. A request's first run only warms it up."""
    figures = {}
    for maids in SIZES:
        with open_group(maids) as group:
            for name, request in requests(*group):
                took = []
                for _ in range(2 * runs + 1):
                    started = time.perf_counter()
                    request()
                    took.append(time.perf_counter() - started)
                figures.setdefault(name, []).append(median(took[1:]) * 1000)
    return figures
