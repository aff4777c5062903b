"""The daemon in a terminal that is held, or closed."""

import os
import pty
import signal
import subprocess
import termios
import threading

import pytest

from bridge.app.daemon import log_writer
from bridge.base.client import Client
from bridge.sim.demo.processes import wait_for
from tests.support.live import write_config
from tests.support.process import MAIDLINK


@pytest.fixture
def in_terminal(folder):
    screen, terminal = pty.openpty()
    command = [*MAIDLINK, "run", "--config", write_config(folder, "")]
    with (
        subprocess.Popen(command, preexec_fn=lambda: os.login_tty(terminal)) as process,
        open(screen, "rb") as shown,
        open(terminal) as held,
    ):
        try:
            assert any(b"is ready" in line for line in shown)
            yield process, shown, held
        finally:
            process.kill()


def test_a_held_terminal_holds_up_neither_requests_nor_the_stop(folder, in_terminal):
    process, _, terminal = in_terminal
    termios.tcflow(terminal, termios.TCOOFF)
    with Client(str(folder / "s")) as client:
        for _ in range(3):
            assert client.ask("reload")["needs_restart"] == []
        client.ask("stop")
    assert process.wait(30) == 0


def test_sighup_reloads_until_the_terminal_closes(folder, in_terminal):
    process, shown, _ = in_terminal
    process.send_signal(signal.SIGHUP)
    assert any(b"reloaded" in line for line in shown)
    shown.close()
    assert process.wait(30) == 0 and not (folder / "s").exists()


def test_lines_that_do_not_fit_are_counted(monkeypatch):
    monkeypatch.setattr(log_writer, "MAX_WAITING", 2)
    lines, released = [], threading.Event()
    writer = log_writer.LogWriter(lambda line: (lines.append(line), released.wait()))
    writer.write("a")
    wait_for("the first line", lambda: lines)
    for line in "bcde":
        writer.write(line)
    released.set()
    wait_for("the lines that waited", lambda: len(lines) == 3)
    writer.write("f")
    wait_for("the last line", lambda: len(lines) == 4)
    assert lines == ["a", "b", "c", "(2 lines are missing here, since the log was held up)\nf"]


def test_a_log_file_is_rotated(folder, monkeypatch):
    monkeypatch.setattr(log_writer, "MAX_FILE_BYTES", 5)
    for line in "一二三四五":
        log_writer.append_rotating(folder / "m.log", line)
    assert {each.name: each.read_text() for each in folder.iterdir()} == {"m.old.log": "三四", "m.log": "五"}
