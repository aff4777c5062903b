"""What only Windows does. scripts/test-windows runs this under Wine, in the Chinese locale."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import textwrap
import threading
from contextlib import closing, contextmanager

import pytest

from bridge.base.client import Client
from bridge.base.errors import NoDaemon, Unavailable
from bridge.base.system.files import create_secret, write_secret
from bridge.base.system.listener import open_debug_listener
from bridge.sim.demo.processes import MAIDLINK, running_game, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="scripts/test-windows runs it")

# At a key or at the window's close box, Windows calls `CtrlRoutine` on a new thread. So does this.
PLUGIN = """
import ctypes, pathlib, threading, time
from bridge.plugins import Plugin

plugin = Plugin(name="Console", module_name="console")

def obey(file=pathlib.Path(__file__).with_name("event")):
    while not (file.exists() and file.read_text()):
        time.sleep(0.05)
    ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)  # The test's runner may be ignoring Ctrl-C.
    ctypes.windll.kernelbase.CtrlRoutine(event := int(file.read_text()))
    if event == 2:
        ctypes.windll.kernel32.ExitProcess(99)  # As Windows does once the handlers have returned.

threading.Thread(target=obey, daemon=True).start()
"""


@contextmanager
def running_daemon(folder, more=""):
    """In a console of its own."""
    folder.mkdir(exist_ok=True)
    (folder / "插件.py").write_text(PLUGIN)
    config = f"state_dir = '状 态'\n[debug]\nsocket = 's'\n[plugins]\nload = ['.\\插件.py']\n{more}"
    (folder / "maidlink.toml").write_text(config, encoding="utf-16")
    options = {"stderr": subprocess.PIPE, "creationflags": subprocess.CREATE_NO_WINDOW}
    with subprocess.Popen([*MAIDLINK, "run"], cwd=folder, **options) as process:
        try:
            wait_for("the daemon", lambda: ask(folder, "status"), 90)
            yield process
        finally:
            process.kill()


def ask(folder, method, **params):
    with Client(str(folder / "s")) as client:
        return client.ask(method, **params)


def maidlink(folder, *words, **environment):
    environment = os.environ | {"MAIDLINK_SOCKET": str(folder / "s")} | environment
    return subprocess.run([*MAIDLINK, *words], cwd=folder, env=environment, capture_output=True, timeout=90)


def in_a_console(folder, code):
    """What this Python code prints, when it has a console of its own with the Chinese code page."""
    start = """
        import subprocess, sys, win32console as c, win32file as f
        c.SetConsoleCP(936), c.SetConsoleOutputCP(936)
        def console(name):
            handle = f.CreateFile(name, f.GENERIC_READ | f.GENERIC_WRITE, 3, None, f.OPEN_EXISTING, 0, None)
            return c.PyConsoleScreenBufferType(handle)
    """
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", textwrap.dedent(start) + textwrap.dedent(code)],
        cwd=folder,
        capture_output=True,
        creationflags=subprocess.CREATE_NO_WINDOW,
        timeout=90,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The folder of a running daemon, which is linked to the simulator."""
    folder = tmp_path_factory.mktemp("home") / "我的 [女仆] 100%"
    with running_game([*MAIDLINK, "sim", "--listen", "127.0.0.1:0", "--token", "secret"]) as game:
        url = game.hear("listening on ", 90).split()[-1]
        with running_daemon(folder, f"[servers.s]\nurl = '{url}'\ntoken = 'secret'"):
            wait_for("the link", lambda: ask(folder, "status")["servers"]["s"]["state"] == "live")
            yield folder


def readers(file):
    import win32security as security

    rights = security.GetFileSecurity(str(file), security.DACL_SECURITY_INFORMATION)
    entries = rights.GetSecurityDescriptorDacl()
    return {security.ConvertSidToStringSid(entries.GetAce(n)[2]) for n in range(entries.GetAceCount())}


def test_a_secret_is_for_its_user_and_the_systems_own_accounts(home, folder):
    import win32api
    import win32security as security

    user = security.ConvertSidToStringSid(security.LookupAccountName(None, win32api.GetUserName())[0])
    create_secret(file := folder / "新" / "secret", b"a\n")
    with pytest.raises(FileExistsError):
        create_secret(file, b"b")
    write_secret(file, b"c\n", for_owner_of=folder)
    assert file.read_bytes() == b"c\n" and list(file.parent.iterdir()) == [file]
    for each in (file, home / "s"):
        assert user in readers(each) <= {user, "S-1-5-18", "S-1-5-32-544"}


@pytest.mark.parametrize(
    "sent",
    [
        "POST / HTTP/1.1\r\nHost: 127.0.0.1\r\nOrigin: http://localhost\r\n\r\n\nstatus\n",
        "status\n",
        "0" * 64 + "\nstatus\n",
        "{short}\nstatus\n",
        "{greeting}\nstatus\n",
    ],
)
def test_without_the_token_the_socket_says_nothing(home, sent):
    told = json.loads((home / "s").read_text())
    with socket.create_connection((told["host"], told["port"]), 20) as stranger:
        stranger.sendall(sent.format(short=told["token"][:-1], **told).encode())
        stranger.shutdown(socket.SHUT_WR)
        try:
            answer = stranger.recv(100)
        except ConnectionError:
            answer = b""
    assert answer == b""


def test_any_program_that_can_read_the_file_gets_in(home):
    told = json.loads((home / "s").read_text())
    with socket.create_connection((told["host"], told["port"]), 20) as client, client.makefile("rb") as lines:
        client.sendall(f"{told['token']}\r\nstatus\r\n".encode())
        assert lines.readline().decode() == told["greeting"] + "\n"
        assert json.loads(lines.readline())["result"]["servers"]["s"]["state"] == "live"


def test_whoever_has_the_port_of_a_crashed_daemon_is_not_believed(home, folder):
    def pretend():
        with listener.accept()[0] as connection:
            connection.sendall(connection.recv(100))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        stale = json.loads((home / "s").read_text()) | {"port": listener.getsockname()[1]}
        (folder / "s").write_text(json.dumps(stale))
        threading.Thread(target=pretend, daemon=True).start()
        with pytest.raises(NoDaemon, match="another program has its port"):
            Client(str(folder / "s"))


async def test_the_sockets_file_is_taken_over_only_if_it_is_stale(home, folder):
    (folder / "notes").write_text("mine")
    for file, why in ((home / "s", "already running"), (folder / "notes", "is not a socket")):
        before = file.read_bytes()
        with pytest.raises(Unavailable, match=why), open_debug_listener(file):
            pass
        assert file.read_bytes() == before
    (folder / "s").write_bytes(stale := (home / "s").read_bytes())
    with open_debug_listener(folder / "s"):
        assert (folder / "s").read_bytes() != stale
    assert not (folder / "s").exists()


@pytest.mark.parametrize("event", [0, 1, 2], ids=["Ctrl-C", "Ctrl-Break", "closing the window"])
def test_it_stops_cleanly(folder, event):
    with running_daemon(folder) as daemon:
        (folder / "event").write_text(str(event))
        log = daemon.communicate(timeout=30)[1]
    assert daemon.returncode == 0 and b"stopping" in log and not (folder / "s").exists(), log


def test_chinese_survives_a_pipe(home):
    assert "博丽灵梦" in maidlink(home, "top", "--once").stdout.decode("cp936")
    assert "博丽灵梦" in json.loads(maidlink(home, "roster", "--json").stdout.decode("ascii"))["text"]
    assert "没有她" in maidlink(home, "context", "没有她").stderr.decode("cp936")


def test_a_pipe_is_in_gbk_also_in_utf8_mode():
    """That mode is the default from Python 3.15 on."""
    code = "import bridge.base.system.terminal as t; t.set_up_streams(); print('灵梦')"
    assert (
        subprocess.check_output([sys.executable, "-X", "utf8", "-c", code]).decode("cp936").strip() == "灵梦"
    )


def test_a_code_page_without_chinese_gives_way_to_utf8():
    code = "import locale; locale.getencoding = lambda: 'cp1252'; import bridge.base.system.terminal as t; "
    code += "t.set_up_streams(); print('灵梦', t.output_is_read_as_utf8())"
    assert subprocess.check_output([sys.executable, "-c", code]).decode().split() == ["灵梦", "False"]


def test_chinese_survives_the_console(home):
    screen = """
        with open("CONOUT$", "wb", buffering=0) as out:
            subprocess.check_call([sys.executable, "-m", "bridge", "roster", "--socket=s"], stdout=out)
        print(console("CONOUT$").ReadConsoleOutputCharacter(2000, c.PyCOORDType(0, 0)))
    """
    assert "博丽灵梦" in in_a_console(home, screen)


def test_top_gets_each_key_at_once(folder):
    keys = """
        from bridge.base.system.terminal import keyboard
        sys.stdin = open("CONIN$")
        import msvcrt, win32api
        win32api.SetStdHandle(c.STD_INPUT_HANDLE, msvcrt.get_osfhandle(sys.stdin.fileno()))
        with keyboard() as read:
            print(read(0.05))
            for char, code in (("s", 0x53), ("\\0", 0x22)):
                for down in (True, False):
                    key = c.PyINPUT_RECORDType(c.KEY_EVENT)
                    key.KeyDown, key.RepeatCount, key.Char = down, 1, char
                    key.VirtualKeyCode = code
                    console("CONIN$").WriteConsoleInput([key])
                print(read(20))
    """
    assert in_a_console(folder, keys).splitlines() == ["[]", "['s']", "['page down']"]


def test_an_argument_is_not_taken_for_a_pattern_of_files(home):
    assert b"*.toml" in maidlink(home, "context", "*.toml").stderr


def test_reload_and_a_backup_while_it_runs(home):
    assert maidlink(home, "reload").stdout.decode("cp936").startswith(f"Reloaded {home}")
    ask(home, "bind", chat="群", maid="灵梦")
    for _ in ("new", "over the first"):
        assert maidlink(home, "backup", "备 份.db").returncode == 0
    with closing(sqlite3.connect(home / "备 份.db")) as copy:
        assert "群" in "".join(copy.iterdump())


def test_a_plugin_that_spins_is_interrupted():
    from bridge.plugins.interrupt import Interrupted, run_interruptibly

    def spin():
        while True:
            pass

    with pytest.raises(Interrupted):
        run_interruptibly(spin, 0.1)


def test_a_sockets_error_is_put_in_words():
    from bridge.base.system.wording import describe_errno

    assert "Unknown error" not in describe_errno(10061)


def test_mcp_over_stdio(home):
    def request(**message):
        server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode() + b"\n")
        server.stdin.flush()
        return server.stdout.readline().decode() if "id" in message else None

    command = [*MAIDLINK, "mcp", "--socket", str(home / "s")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "t", "version": "1"},
        }
        request(id=1, method="initialize", params=hello)
        request(method="notifications/initialized")
        call = {"name": "switch_work_task", "arguments": {"maid": "灵梦", "task_id": "种地"}}
        result = json.loads(request(id=2, method="tools/call", params=call))["result"]
    assert result["content"][0]["text"].startswith("Switched to") and server.returncode == 0


def test_a_reader_of_a_stale_socket_file_does_not_stop_the_start(folder):
    (path := folder / "s").touch()
    threading.Timer(0.3, path.open().close).start()
    with open_debug_listener(path) as debug:
        assert debug.token in path.read_text()
