import json
import re
import shlex
import subprocess
import sys

import pytest
import trio

from bridge.app.cli import cli, main
from bridge.app.cli.method_command import MethodCommand
from bridge.base.client import Client
from bridge.base.config.load import load
from bridge.base.errors import NoAnswer
from bridge.base.methods import METHODS
from tests.support.live import live_daemon, server, start_game
from tests.support.process import MAIDLINK
from tests.support.rig import REIMU


@pytest.fixture
def run(capsys, monkeypatch, folder):
    """Gives a command line's exit status, and all that it printed."""
    monkeypatch.setenv("MAIDLINK_SOCKET", str(folder / "s"))
    monkeypatch.chdir(folder)

    async def run(line):
        monkeypatch.setattr(sys, "argv", ["maidlink", *shlex.split(line)])
        try:
            await trio.to_thread.run_sync(main)
            status = 0
        except SystemExit as exit:
            status = int(exit.code)
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def sent(monkeypatch):
    """The requests that a command line makes. None is answered."""
    requests = []

    def ask(self, method, **params):
        requests.append(METHODS[method].parse(params))
        raise NoAnswer("the daemon closed the connection")

    monkeypatch.setattr(Client, "__init__", lambda *args: None)
    monkeypatch.setattr(Client, "__exit__", lambda *args: None)
    monkeypatch.setattr(Client, "ask", ask)
    return requests


async def test_help_lists_each_command_once_and_the_everyday_ones_first(run):
    listed = re.findall(r"^  (\w+)  ", (await run("--help"))[1], re.MULTILINE)
    assert listed[:7] == ["setup", "start", "stop", "status", "check", "roster", "backup"]
    assert sorted(listed) == cli.list_commands(None) and set(METHODS) <= set(listed)


async def test_every_command_for_people_has_examples_that_make_a_valid_request(run, sent):
    for name in set(cli.list_commands(None)) - {"introduce", "outbox", "delivered", "retold"}:
        status, text = await run(f"{name} --help")
        assert status == 0 and "Example" in text, name
        if isinstance(command := cli.get_command(None, name), MethodCommand):
            for line in re.findall(r"^  maidlink (.*)", command.help, re.MULTILINE):
                sent.clear()
                assert (await run(line))[0] == 1 and [each.name for each in sent] == [name], line


def test_every_param_is_an_option():
    for name, method in METHODS.items():
        options = {flag for param in cli.get_command(None, name).params for flag in param.opts}
        assert {"--" + param.replace("_", "-") for param in method.params()} <= options, name


@pytest.mark.parametrize(
    ("line", "params"),
    [
        ("call t", {"tool": "t", "args": {}}),
        ("call t k=v", {"tool": "t", "args": {"k": "v"}}),
        ("call a=b t k=v '{\"n\": 1}'", {"maid": "a=b", "tool": "t", "args": {"k": "v", "n": 1}}),
        (
            "call t --maid m --args k=v --when 10m",
            {"maid": "m", "tool": "t", "args": {"k": "v"}, "when": "10m"},
        ),
        ("call m k=v --tool t", {"maid": "m", "tool": "t", "args": {"k": "v"}}),
        ("call k=v --tool t", {"tool": "t", "args": {"k": "v"}}),
        ("call_many t --maid a,b --maids c", {"tool": "t", "args": {}, "maids": ["a,b", "c"]}),
        (
            "query c --maid m --account qq:1 --private",
            {"maid": "m", "category": "c", "account": "qq:1", "private": True},
        ),
        ("history --kinds a，b --kinds c --within 2m", {"kinds": ["a", "b", "c"], "within": 120}),
        ("bind c --no-voice", {"chat": "c", "voice": False}),
        ("forget --talk Steve", {"talk": True, "player": "Steve"}),
        ("delivered 7 sent", {"id": 7, "outcome": "sent"}),
        ("chat-command c", {"chat": "c", "line": "", "account": "cli:admin"}),
    ],
)
async def test_words_and_options_become_params(run, sent, line, params):
    await run(line)
    assert [vars(request) for request in sent] == [params]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("query m", "CATEGORY is missing"),
        ("decline --reason busy", "--reply-to is missing"),
        ("context a --maid b", "extra argument (a)"),
        ("wake c p many", "not a valid integer"),
        ("delivered 7 lost", "is not one of"),
    ],
)
async def test_a_wrong_command_line_sends_nothing(run, sent, line, says):
    status, text = await run(line)
    assert (status, sent) == (2, []) and says in text


@pytest.mark.parametrize("line", ["call t", "call_many t", "model_call t", "confirm c", "chat_command c sit"])
async def test_a_command_whose_answer_is_lost_has_an_unknown_outcome(run, sent, line):
    status, text = await run(line)
    assert status == 1 and "The outcome is unknown" in text


def test_a_command_to_the_daemon_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "bridge", "status", "--socket", "nowhere"]
    imported = set(subprocess.run(command, capture_output=True, text=True).stderr.split())
    assert "bridge.base.client" in imported and not imported & {"attrs", "msgspec", "trio", "rich"}


async def test_with_no_daemon_it_says_where_it_looked(run, folder):
    assert await run("status") == (
        1,
        f"maidlink: no daemon is running: looked for its socket at {folder}/s. "
        "Start it with: maidlink start (请先运行 maidlink start)\n",
    )


SESSION = [
    ("status", 0, "s       live   native   3"),
    ("decline --reply-to 999 --reason busy", 1, "INVALID: Not sent: the entry 999 is no line"),
    ("help", 0, "maid category"),
    ("maids --owner steve", 0, "十六夜咲夜  s       Steve  live"),
    (f"maid {REIMU}", 0, "work_task"),
    (f"context s/{REIMU}", 0, "- Self health: 20.0 (max 20.0)\n"),
    (f"query {REIMU} effects", 0, "- Self effects: None\n"),
    (f"query {REIMU} mood", 1, "Valid choices: world, equipment"),
    ("context nobody", 1, "no maid is called 'nobody'"),
    ("tools", 0, "switch_work_task(task_id, entity_id)"),
    (f"call {REIMU} switch_work_task task_id=farm", 0, "OK: Switched to task touhou_little_maid:farm\n"),
    (f"call {REIMU} switch_sit '{{\"sit\": true}}' --json", 0, '{"code": "OK"'),
    (f"call {REIMU} switch_work_task task_id=fly", 1, "INVALID: Unknown task_id"),
    (f"call {REIMU} switch_work_task farm", 1, "must be NAME=VALUE"),
    (f"call {REIMU} switch_sit --timeout nan", 1, "not a finite number"),
    ("bind c --owner Steve", 0, "c     owner  Steve  read    no     no      2"),
    ("roster --show dimension，weather", 0, "Weather: "),
    ("roster --chat c", 0, f"- {REIMU} (Steve): 20/20, farm"),
    ("call_many switch_work_task task_id=种地 --owner Steve", 0, "The game acted for 2 of 2 maids."),
    ("call-many switch_sit sit=false --chat c", 1, "FORBIDDEN"),
    ("call switch_sit sit=false --player Alex", 0, ": "),
    ("call switch_sit sit=false", 1, "Say which maid"),
    ("say --maid 灵梦 回家吃饭了", 0, "OK: "),
    ("history --kinds said", 0, "held back"),
    (
        "history --within 8h --kinds task,said --player Steve --private",
        0,
        f'{REIMU} said in the game: "回家吃饭了"',
    ),
    ("report --maid 灵梦 --within 2h", 0, "backpacks in the last 2 h"),
    ("history --within soon", 2, "such as 90s"),
    ("turn c 你好 --cost", 0, "TOKENS (ESTIMATE)"),
    (f"call {REIMU} switch_sit sit=false --chat c --json", 1, '"kind": "forbidden"'),
    ("plugins", 0, "recent  on     1"),
    ("wake c recent 1", 1, "never sleeps"),
    ("unbind c --owner Steve", 0, "No bindings."),
    ("bind a --owner Steve --voice", 0, "read    yes"),
    ("bind b --maid 灵梦 --voice", 0, f"b: it has taken the voice of {REIMU} from a"),
    ("chat-command a --language zh 状态 灵梦", 0, f"{REIMU}（Steve）：生命"),
    ("bindings a", 0, "partly  no      2\na: the voice of some of Steve's maids is with b"),
    ("status", 0, "a      NOBODY    0"),
    ("unbind a --owner Steve", 0, "No bindings."),
    ("unbind b --maid 灵梦", 0, "No bindings."),
    ("bindings --json", 0, "[]\n"),
    ("resync s", 0, "Asked s for a snapshot."),
    ("status", 0, "switch_work_task {"),
]


async def test_a_session(run, folder, nursery):
    async with live_daemon(folder, server((await start_game(nursery)).url)) as live:
        await live.live()
        for line, status, says in SESSION:
            got, text = await run(line)
            assert got == status and says in text, line


async def test_watch_prints_events(folder, nursery):
    async with live_daemon(folder, server((await start_game(nursery)).url)) as live:
        await live.live()
        command = [*MAIDLINK, "watch", REIMU, "--keys", "game_time", "--json", "--socket", live.socket]
        watch = await nursery.start(
            lambda task_status: trio.run_process(command, stdout=-1, check=False, task_status=task_status)
        )
        event = json.loads((await watch.stdout.receive_some()).splitlines()[0])
    assert (event["type"], list(event["data"])) == ("change", ["game_time"]) and await watch.wait() == 1


async def test_init_writes_a_private_config_once(run, folder):
    assert (await run("init --url 127.0.0.1:8765/maidbridge --token 'a\"b' --name 生存"))[0] == 0
    written = (file := folder / "maidlink.toml").read_bytes()
    assert file.stat().st_mode & 0o777 == 0o600 and load(file).servers["生存"].token == 'a"b'
    status, text = await run("init --url ws://other")
    assert status == 78 and "is there already" in text and file.read_bytes() == written
    status, text = await run("config check --json")
    assert json.loads(text)["servers"]["生存"]["token"] == "(hidden)"
