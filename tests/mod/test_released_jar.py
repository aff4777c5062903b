"""A server that keeps the jar of 0.2.0 while its daemon is upgraded."""

import pytest

from bridge.sim.demo.processes import wait_for
from tests.mod.released import JAR, NO_HISTORY, released_host, released_jar
from tests.mod.support import TOKEN, Daemon, logged


def test_the_released_jar_links_to_todays_daemon(folder):
    if not released_jar():
        pytest.skip(NO_HISTORY)
    daemon = Daemon(folder)
    with daemon.running(), released_host(folder / "game", daemon.url, TOKEN) as host:
        daemon.live()
        assert logged(host, "loaded maidlink") == [f"loaded {JAR.name}"]
        assert len(daemon.ask("maids")) == 5

        id = host.tell("hurt 灵梦 12")

        def value(key):
            return daemon.ask("maid", maid=id)["values"][key]

        wait_for("her new health", lambda: value("healthy") == "12.0 (max 20.0)")
        assert daemon.ask("call", maid=id, tool="switch_sit", args={"sit": True})["code"] == "OK"
        assert value("sitting") == "yes"
        assert not logged(host, "failed.")
