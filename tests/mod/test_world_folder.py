"""What the jar keeps in the world's folder, through the real daemon."""

import shutil
import time
from contextlib import contextmanager

import pytest

from bridge.sim.demo.modhost import mod_host
from bridge.sim.demo.processes import wait_for
from tests.mod.support import TOKEN, Daemon, logged, on_both_loaders, peer_and_host


def entries(daemon, *kinds):
    return daemon.ask("history", kinds=list(kinds))["entries"]


def saved_events(game):
    return sorted((game / "world/maidlink").glob("*.events"))


@contextmanager
def one_run(game, daemon, loader):
    """The game is closed on purpose at the end, unless the test has killed it."""
    with mod_host(game, daemon.url, TOKEN, loader=loader) as host:
        yield host
        if host.process.poll() is None:
            host.tell("stop")
            host.process.wait(30)
        assert not logged(host, "failed.")


def delivered(game, daemon):
    daemon.live()
    wait_for("the files to go", lambda: not saved_events(game))


@on_both_loaders
@pytest.mark.parametrize("end", ["closed", "killed"])
def test_a_death_with_the_daemon_off_outlasts_the_game_and_is_told_once(folder, loader, end):
    daemon, game = Daemon(folder), folder / "game"
    with one_run(game, daemon, loader) as host:
        with daemon.running():
            daemon.live()
        host.tell("chat 灵梦 where-the-diamonds-are")
        before, dead, after = time.time(), host.tell("kill 灵梦"), time.time()
        if end == "killed":
            host.tell("save")
            wait_for("the file", lambda: saved_events(game))
            host.process.kill()
            host.process.wait()
    assert b"diamonds" not in b"".join(file.read_bytes() for file in saved_events(game))
    with one_run(game, daemon, loader) as host:
        for maid in ("咲夜", "琪露诺"):
            host.tell(f"hurt {maid} 3")
            host.tell("restart 0")
            host.hear("the server has started")
    assert len(saved_events(game)) == 3
    shutil.copytree(game / "world", folder / "backup")

    for restored in (False, True):
        if restored:  # Into another folder, as when a game moves.
            shutil.copytree(folder / "backup", (game := folder / "moved") / "world")
        with daemon.running(), one_run(game, daemon, loader):
            delivered(game, daemon)
            death, *others = entries(daemon, "died", "hurt", "chat", "left")
            assert (death["kind"], death["maid"]) == ("died", dead)
            assert [entry["kind"] for entry in others] == ["hurt", "hurt"]
            assert before - 0.5 < death["time"] < after + 1
            assert daemon.ask("maid", maid=dead)["left_reason"] == "died"
            assert len(daemon.ask("maids")) == 5


def test_a_damaged_file_is_missed_and_the_others_arrive(folder, loader):
    daemon, game = Daemon(folder), folder / "game"
    with one_run(game, daemon, loader) as host:
        host.tell("kill 咲夜")
        host.tell("crash 0")
        host.hear("the server has started")
        dead = host.tell("kill 灵梦")
    first, _ = saved_events(game)
    first.write_bytes(first.read_bytes()[:-20])
    with daemon.running(), one_run(game, daemon, loader) as host:
        delivered(game, daemon)
        told = [(entry["kind"], entry["maid"]) for entry in entries(daemon, "died")]
        assert told == [("missed", None), ("died", dead)]
        assert len(logged(host, f"{first.name} is damaged")) == 1


@on_both_loaders
def test_hello_names_the_world_and_only_a_stop_on_purpose_is_announced(folder, loader):
    with peer_and_host(folder, loader=loader) as (peer, host):
        for runs, line in enumerate(["crash 0", "restart 0"], 2):
            host.tell(line)
            wait_for("the next run", lambda runs=runs: len(peer.all("snapshot")) == runs)
        types = [frame["type"] for frame in peer.frames if frame["type"] in ("hello", "stopping")]
        assert types == ["hello", "hello", "stopping", "hello"]
        [world] = {hello["world"] for hello in peer.all("hello")}
        assert (folder / "world/maidlink/world-id.txt").read_text() == world + "\n"
