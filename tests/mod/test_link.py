"""The jar against the real daemon: setting up, dialling, and faults on the way."""

import random
import re
import signal
import subprocess
import sys
import threading
import time

import pytest
import trustme

from bridge.base.errors import MaidlinkError
from bridge.sim.demo.modhost import JARS, mod_host
from bridge.sim.demo.processes import free_port, wait_for
from tests.mod.support import TOKEN, Daemon, dump, games_own, logged, maidlink, on_both_loaders

# A busy machine can hold the game thread between its look at the clock and the tool's. Stalls are far longer.
LEEWAY_NS = 300_000_000


@on_both_loaders
def test_the_demo_takes_the_tour_with_the_jar(loader):
    demo = maidlink("demo", "--mod", "--loader", loader, "--once")
    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert JARS[loader][0].name in demo.stdout and "calls itself: maidlink-mod " in demo.stdout


def test_it_passes_the_conformance_test(folder):
    address = f"127.0.0.1:{free_port()}"
    with mod_host(folder, f"ws://{address}/s", TOKEN) as host:
        host.tell("kill 灵梦")
        command = [sys.executable, "-m", "tests.conformance", "--listen", address, "--token", TOKEN]
        check = subprocess.run(command, capture_output=True, text=True)
    assert check.returncode == 0 and "FAIL" not in check.stdout, check.stdout
    assert "hello from maidlink-mod" in check.stdout and "an answer to an unknown line" in check.stdout


def test_a_token_that_is_filled_in_links_a_game_that_is_running_already(folder):
    game, daemon = folder / "game", Daemon(folder)
    with mod_host(game) as host:
        wait_for("the log", lambda: logged(host, "token is not set; run `maidlink setup"))
        host.tell("chat 灵梦 hello")  # Her line must not fall back on the game's default site.
        host.hear("notice Steve: [maidlink] 博丽灵梦 cannot answer now")
        assert not any(dump(host)["calls"].values()), "with no link nothing is sampled"

        (game / "config/maidlink.properties").write_text(f"url = {daemon.url}\ntoken = {TOKEN}\n")
        with daemon.running():
            daemon.live()
        assert len(logged(host, "token is not set")) == 1


def test_what_a_first_connection_needs_is_loaded_before_the_first_tick(folder, monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Xlog:class+load:file=classes.log")
    with mod_host(folder):
        loaded = (folder / "classes.log").read_text()
    for name in (
        "game.Sampler",
        "game.SamplingPlan",
        "game.Tracked",
        "link.Update$NewCatalog",
        "tlm.Details",
    ):
        assert f" maidlink.{name} " in loaded


def test_the_log_says_once_why_the_link_is_down(folder):
    daemon = Daemon(folder)
    with mod_host(folder / "game", daemon.url, "a-wrong-token") as host:
        wait_for("the log", lambda: logged(host, "nothing is listening"))
        with daemon.running():
            host.hear("the daemon refused the token or the server's name")
            assert [len(logged(host, text)) for text in ("is down", "a-wrong-token")] == [2, 0]


def test_wss_needs_the_right_authority_and_host(folder):
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "daemon.pem")
    daemon = Daemon(folder, 'cert_file = "daemon.pem"')
    settings = folder / "game/config/maidlink.properties"
    with daemon.running(), mod_host(folder / "game", daemon.url.replace("ws:", "wss:"), TOKEN) as host:
        host.hear("certificate is not trusted")
        authority.cert_pem.write_to_path(settings.with_name("my ca.pem"))
        right = settings.read_text() + 'ca_file = "my ca.pem"\n'
        settings.write_text(right.replace("127.0.0.1", "localhost"))
        assert "certificate is for another name" in host.hear("wss://localhost")
        settings.write_text(right)
        daemon.live()


class Caller(threading.Thread):
    """Calls a tool that prints when it starts, and notes when each caller had its outcome."""

    def __init__(self, daemon, maid, seed):
        super().__init__(daemon=True)
        self._daemon, self._maid, self._random = daemon, maid, random.Random(seed)
        self.outcomes, self.enough = {}, threading.Event()

    def run(self):
        while not self.enough.wait(0.03):
            note, timeout = f"n{len(self.outcomes)}", self._random.choice([0.1, 0.2, 0.5])
            params = {"maid": self._maid, "tool": "faulty_note", "args": {"note": note}, "timeout": timeout}
            self.outcomes[note] = self._daemon.ask("call", **params)["code"], time.monotonic_ns()


def act(chance, host, daemon, ids):
    """One step of a history. A line that does not fit the maid's state is refused by the host."""
    maid, seconds = chance.choice(ids), round(chance.uniform(0.2, 0.9), 2)
    verbs = ["unload", "hide", "slab", "load", "load", "load", "portal", "kill", "revive", "altar"]
    luck = chance.random()
    if luck < 0.05:
        daemon.process.send_signal(signal.SIGSTOP)
        time.sleep(seconds)
        daemon.process.send_signal(signal.SIGCONT)
    elif luck < 0.15:
        host.tell(f"{'cut' if luck < 0.075 else 'stall'} {seconds}")
    elif luck < 0.2:
        wait_for("a resync", lambda: daemon.ask("resync", server="s") or True)
    else:
        lines = [f"{verb} {maid}" for verb in verbs]
        lines += [f"hurt {maid} {chance.randint(1, 20)}", f"give {maid} Alex", "untamed", "tame"]
        try:
            host.tell(chance.choice(lines))
        except MaidlinkError as refusal:
            assert "maid has that name" in str(refusal)


def mirrored(daemon):
    present = [daemon.ask("maid", maid=row["id"]) for row in daemon.ask("maids") if row["present"]]
    return {
        maid["id"]: (
            maid["name"],
            maid["owner"],
            {k: v for k, v in games_own(maid["values"]).items() if "faulty" not in k},
        )
        for maid in present
        if maid["fresh"]
    }


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_seeded_history_ends_with_the_mirror_equal_to_the_world(folder, seed):
    daemon, chance = Daemon(folder), random.Random(seed)
    options = {"maids": 8, "seed": seed, "relay": True, "faulty": True}
    with daemon.running(), mod_host(folder / "game", daemon.url, TOKEN, **options) as host:
        daemon.live()
        (caller := Caller(daemon, host.tell("hurt 灵梦 20"), seed)).start()
        for _ in range(120):
            act(chance, host, daemon, ["咲夜", "琪露诺", "魔理沙", "妖梦", "酒狐"])
        daemon.live()
        host.tell("stall 1.5")
        host.tell("still")
        assert caller.is_alive()
        caller.enough.set()
        caller.join()

        maids = dump(host)["maids"]
        world = {id: (maid["name"], maid.get("owner"), maid["values"]) for id, maid in maids.items()}
        wait_for("the mirror to equal the world", lambda: mirrored(daemon) == world)

        # Java's nanoTime and Python's monotonic clock are the same clock.
        starts = re.findall(r"^noted (\w+) at (\d+)", "\n".join(host.lines), re.MULTILINE)
        assert len(dict(starts)) == len(starts) > 5 and logged(host, ": EXPIRED")
        for note, started in starts:
            code, answered = caller.outcomes[note]
            assert code in ("OK", "UNKNOWN") and int(started) < answered + LEEWAY_NS, note
        assert {note for note, (code, _) in caller.outcomes.items() if code == "OK"} <= dict(starts).keys()


def test_a_daemon_that_stops_reading_costs_the_game_nothing(folder):
    daemon = Daemon(folder)
    with daemon.running(), mod_host(folder / "game", daemon.url, TOKEN, maids=400, faulty=True) as host:
        daemon.live()
        daemon.process.send_signal(signal.SIGSTOP)
        try:
            # Each new task means a snapshot of 20 MB, which no socket's buffer takes.
            for number in range(3):
                host.tell(f"task script:task{number}")
                calls = dump(host)["calls"]["work_task"]
                wait_for("more samples", lambda calls=calls: dump(host)["calls"]["work_task"] > calls + 800)
            id = host.tell("hurt 灵梦 4")
        finally:
            daemon.process.send_signal(signal.SIGCONT)
        wait_for(
            "the change", lambda: daemon.ask("maid", maid=id)["values"].get("healthy") == "4.0 (max 20.0)"
        )
