"""`check --listen`, as far as it needs no Java."""

import subprocess

from click.testing import CliRunner

from bridge.app.cli import cli
from bridge.sim.demo.processes import MAIDLINK, free_port, running


def test_check_waits_for_a_mod_that_dials_in():
    address = f"127.0.0.1:{free_port()}"
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    with running([*MAIDLINK, "sim", "--dial", f"ws://{address}/s", "--token", "secret"], **quiet):
        result = CliRunner().invoke(cli, ["check", "--listen", address, "--token", "secret"])
    assert result.exit_code == 0 and "hello from maidlink-sim" in result.output, result.output


def test_check_fails_when_no_mod_comes(monkeypatch):
    monkeypatch.setattr("bridge.app.check.listen.DIAL_WITHIN", 0.1)
    result = CliRunner().invoke(cli, ["check", "--listen", "127.0.0.1:0", "--token", "secret"])
    assert result.exit_code == 1 and "no mod dialled" in result.output
    assert CliRunner().invoke(cli, ["check", "--listen", "127.0.0.1:0"]).exit_code == 2
