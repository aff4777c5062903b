"""A maid's names and lives, from the jar through the real daemon."""

from pathlib import Path

from bridge.demo.processes import running_game
from tests.mod.support import TLM, TOKEN, Daemon, dump, maidlink

STAND_IN = Path(__file__).parents[2] / "scripts/stand-in"


def test_the_readmes_call_works_on_the_stand_in(folder):
    daemon, game = Daemon(folder), folder / "my game"
    (game / "config").mkdir(parents=True)
    (game / "config/maidlink.properties").write_text(f"url = {daemon.url}\ntoken = {TOKEN}\n")
    with daemon.running(), running_game([STAND_IN, game]) as host:
        daemon.live()
        order = ["灵梦", "switch_work_task", "task_id=种地", "--timeout", 10, "--socket", daemon.socket]
        assert maidlink("call", *order).returncode == 0
        her = dump(host)["maids"][daemon.ask("maid", maid="灵梦")["id"]]
        assert (her["name"], her["tagged"], her["values"]["work_task"]) == ("博丽灵梦", False, TLM + "farm")

        host.tell("cut 600")
        host.hear("HTTP 503")  # It has tried again, and has found no way around the cut.
        assert daemon.server()["state"] != "live"
