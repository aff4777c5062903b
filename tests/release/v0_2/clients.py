"""A client of what release 0.2.0 added to each public surface. The clients of 0.1.0 cover the rest.

They import none of our code. `record.py` wrote what they saw of the release into `answers-0.2.0.json`.
"""

import json
import re
import time

from tests.release.clients import HERE, PATIENCE, config_client, running_daemon, seen_by
from tests.release.mod import ANN, BEA, CAT, FARM, STEVE
from tests.release.v0_2.mod import REVIVED, ReleasedJar, SpeakingMod

STORE = HERE / "v0_2/store.db"
SWITCH = {"tool": "switch_work_task", "args": {"task_id": "翻地"}}


def eventually(get):
    deadline = time.monotonic() + PATIENCE
    while not (found := get()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def entry(daemon, kind):
    return eventually(lambda: daemon.ask("history", kinds=[kind])["result"]["entries"])[-1]


def worded(answer):
    """Its texts are prose, which may be reworded but must still name the same maids and players."""
    if isinstance(answer, list):
        return [worded(each) for each in answer]
    if not isinstance(answer, dict):
        return answer
    kept = {
        key: value if key == "data" and "kind" in answer else worded(value) for key, value in answer.items()
    }
    if isinstance(text := answer.get("text"), str):
        kept["text"] = {"wording": text, "names": sorted({*re.findall(r"Ann|Bea|Cat|Steve|Alex", text)})}
    if "kind" in answer and isinstance(answer.get("id"), int):
        kept["id"] = "a number"  # An entry's id depends on how many routine entries went before it.
    return kept


def signature(schema):
    """What a caller relies on in a JSON Schema, which leaves out its descriptions."""
    kept = {key: schema[key] for key in ("type", "enum") if key in schema}
    return kept | {
        "properties": {name: signature(each) for name, each in schema.get("properties", {}).items()}
    }


def a_life(daemon):
    """Cat arrives, is bound to the chat `c`, dies and is revived."""
    daemon.mod.cat_arrives()
    eventually(lambda: daemon.ask("bind", chat="c", maid="Cat", access="control").get("result"))
    daemon.mod.cat_dies()
    entry(daemon, "died")
    daemon.mod.cat_is_revived()
    entry(daemon, "revived")


def asking(daemon, *requests):
    for method, params in requests:
        yield f"{method} {json.dumps(params, ensure_ascii=False)}", worded(daemon.ask(method, **params))


def socket_client(daemon):
    methods = daemon.ask("help")["result"]
    yield "methods", {each["method"]: [*each["required"], *each["optional"]] for each in methods}
    a_life(daemon)
    yield from asking(
        daemon,
        ("maids", {}),
        ("maid", {"maid": REVIVED, "chat": "c", "player": "Steve"}),
        ("bindings", {"chat": "c"}),
        ("history", {"chat": "c", "kinds": ["hurt", "died", "revived"], "within": 600, "limit": 10}),
        ("history", {"maid": "Cat", "owner": "Steve", "server": "home", "kinds": ["died"], "after": 0}),
        ("turn", {"chat": "c", "message": "hello", "player": "Steve"}),
        ("roster", {"owner": "Alex", "server": "home"}),
        ("roster", {"chat": "c"}),
        ("context", {"maid": "Cat", "chat": "c", "player": "Steve"}),
        ("query", {"maid": "Cat", "category": "effects", "chat": "c", "player": "Steve"}),
        ("call", {"chat": "c", **SWITCH}),
        ("call", {"maid": "Ann", "tool": "switch_work_task", "args": {"task_id": "fly"}}),
        ("call_many", {"maids": ["Ann", "Bea"], "timeout": 30, **SWITCH}),
        ("call_many", {"owner": "Alex", "tool": "answer", "args": {"code": "REJECTED"}}),
        ("call_many", {"chat": "c", "player": "Steve", "tool": "answer", "args": {"code": "OK"}}),
        ("say", {"maid": "Ann", "text": "你好", "timeout": 30}),
        ("bind", {"chat": "v", "maid": "Ann", "access": "control", "voice": True}),
    )
    tools = daemon.ask("tools", chat="c", portable=True)["result"]
    yield "tools", {each["name"]: [signature(each["parameters"]), each.get("read_only")] for each in tools}
    with daemon.request("tail", chat="v", kinds=["chat"]) as lines:
        yield "tail", next(lines)
        daemon.mod.chat(ANN, "在吗")
        line = next(lines)
    yield "a line", worded(line)
    answer = daemon.ask("say", text="在", reply_to=entry(daemon, "chat")["id"], chat="v")
    yield "its answer", worded(answer)
    daemon.mod.chat(BEA, "Nobody has her voice.")
    daemon.mod.event("examplemod:sneezed", ANN, "Ann", STEVE, by="Pollen")
    yield "an add-on's event", worded(entry(daemon, "examplemod:sneezed"))
    eventually(lambda: {"type": "ack", "n": daemon.mod.events} in daemon.mod.heard)
    eventually(lambda: any(each.get("tool") == "maidlink:decline" for each in daemon.mod.heard))
    speech = [each for each in daemon.mod.heard if each.get("tool", "").startswith("maidlink:")]
    yield "frames to the mod", [each | {"id": type(each["id"]).__name__} for each in speech]
    status = daemon.ask("status")["result"]
    yield "status", status | {"servers": status["servers"]["home"], "commands": []}


def plugin_client(daemon):
    a_life(daemon)
    eventually(lambda: daemon.ask("call", tool="read_note")["result"]["text"] != "None yet.")
    for params in (
        {"tool": "read_note"},
        {"tool": "write_note", "chat": "c", "args": {"note": "tea"}},
        {"tool": "write_note", "chat": "c", "args": {"note": "NOT THE PATTERN"}},
        {"tool": "read_note", "chat": "c"},
        {"tool": "greet", "maid": "Ann"},
    ):
        result = daemon.ask("call", **params)["result"]
        yield json.dumps(params), [result["code"], result["text"] if result["code"] == "OK" else None]


def cli_client(daemon):
    a_life(daemon)
    for line in (
        "roster --owner Alex --server home",
        "history --chat c --kinds died --within 8h --limit 5",
        "call_many switch_work_task task_id=farm --owner Alex --timeout 30",
        "say hello --maid Ann --timeout 30",
        "bind v --maid Ann --access control --voice",
    ):
        done = daemon.run(*line.split(), "--json", "--socket", "s")
        yield line, {"status": done.returncode, "output": worded(json.loads(done.stdout or "null"))}
    done = daemon.run("backup", "copy.db")
    yield (
        "backup",
        {"status": done.returncode, "start": (daemon.folder / "copy.db").read_bytes()[:6].decode()},
    )


def flags_client(daemon):
    methods = "maid context query tools call call_many say roster history tail turn bind"
    others = "backup check demo init mcp nekro-plugin sim top"
    for line in [*methods.split(), *others.split()]:
        options = daemon.run(line, "--help").stdout.decode().partition("\nOptions:")[2]
        yield line, {"flags": re.findall(r"^  (?:-\w, )?(--[\w-]+)", options, re.MULTILINE)}


def http_client(daemon):
    a_life(daemon)
    paths = daemon.http("GET", "/openapi.json", token=None)["body"]["paths"]
    yield (
        "openapi",
        {
            f"{verb} {path}": [each["name"] for each in operation.get("parameters", [])]
            for path, verbs in paths.items()
            for verb, operation in verbs.items()
        },
    )
    for request in (
        ("PUT", "/v1/chats/群/maids", {"maid": "Ann", "access": "control", "voice": True}),
        ("GET", "/v1/roster?chat=群"),
        ("GET", "/v1/history?owner=Steve&kinds=died,revived&within=600&limit=5"),
        ("POST", "/v1/chats/群/tools/switch_work_task?player=Steve", SWITCH["args"]),
        ("POST", "/v1/calls", {"owner": "Alex", **SWITCH}),
        ("POST", "/v1/say", {"chat": "群", "text": "你好"}),
    ):
        yield json.dumps(request, ensure_ascii=False), worded(daemon.http(*request))
    with daemon.open_http("GET", "/v1/history/stream?kinds=died", **{"Last-Event-ID": "0"}) as reply:
        lines = iter(reply.readline, b"")
        data = next(line for line in lines if line.startswith(b"data: {"))
        yield "stream", {"media": reply.headers.get_content_type(), "entry": worded(json.loads(data[6:]))}


def mcp_client(daemon):
    a_life(daemon)
    headers = {"Accept": "application/json", "Content-Type": "application/json"}

    def ask(method, **params):
        request = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
        return daemon.http("POST", "/mcp", request, Origin="https://chat.example.com", **headers)["body"]

    for tool in ask("tools/list")["result"]["tools"]:
        read_only = tool.get("annotations", {}).get("readOnlyHint", False)
        yield tool["name"], {"schema": signature(tool["inputSchema"]), "read_only": read_only}
    for name, arguments in (
        ("get_roster", {"owner": "Alex"}),
        ("get_history", {"maid": "Cat", "owner": "Steve", "within": 600, "kinds": ["died"]}),
        ("command_maids", {"tool": "switch_work_task", "args": {"task_id": FARM}, "maids": ["Ann", "Bea"]}),
        ("say", {"maid": "Ann", "text": "hello"}),
        ("write_note", {"maid": "Ann", "note": "tea"}),
    ):
        yield f"call {name}", worded(ask("tools/call", name=name, arguments=arguments))


def jar_client(daemon):
    daemon.mod.finished.wait(PATIENCE)
    entry(daemon, "revived")  # The last thing that happened.
    status = daemon.ask("status")["result"]["servers"]["home"]
    yield "the link", [status["mod"], str(status["problems"]), f"{status['counters']['errors']} errors"]
    yield from asking(
        daemon,
        ("maids", {"keys": ["healthy", "work_task"]}),
        ("history", {"kinds": ["chat", "hurt", "died", "revived"]}),
    )
    yield "context", daemon.ask("context", maid="灵梦")["result"]["text"].splitlines()
    yield "tools", {each["name"]: signature(each["parameters"]) for each in daemon.ask("tools")["result"]}


def store_client(daemon):
    history = {"kinds": ["hurt", "died", "revived", "chat", "said"]}
    yield from asking(daemon, ("bindings", {}), ("history", history), ("history", history | {"chat": "c"}))
    entries = daemon.ask("history", **history)["result"]["entries"]
    yield "ids and times", [f"{each['id']} {each['time']}" for each in entries]
    her = daemon.ask("maid", maid="Cat", chat="c")["result"]
    yield "the revived maid", {key: her[key] for key in ("id", "name", "owner", "owner_name", "values")}
    yield "her first life", daemon.ask("maid", maid=CAT)["result"]["replaced_by"]
    yield "a plugin's value", daemon.ask("call", chat="c", tool="read_note")["result"]["text"]


CLIENTS = {
    "socket": socket_client,
    "plugin": plugin_client,
    "cli": cli_client,
    "flags": flags_client,
    "config": config_client,
    "http": http_client,
    "mcp": mcp_client,
    "jar": jar_client,
    "store": store_client,
}


def running_daemon_0_2(command, mod, store=None):
    return running_daemon(command, mod, "v0_2/maidlink.toml", "v0_2/plugin.py", store)


def answers(command, surface):
    mod = ReleasedJar() if surface == "jar" else SpeakingMod()
    with running_daemon_0_2(command, mod, STORE if surface == "store" else None) as daemon:
        return seen_by(CLIENTS[surface], daemon)
