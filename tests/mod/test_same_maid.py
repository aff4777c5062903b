"""A maid's names and lives, from the jar through the real daemon."""

from pathlib import Path

from bridge.sim.demo.modhost import mod_host
from bridge.sim.demo.processes import running_game, wait_for
from tests.mod.support import TLM, TOKEN, Daemon, dump, maidlink

STAND_IN = Path(__file__).parents[2] / "scripts/stand-in"


def news(daemon, chat, count):
    def read():
        entries = daemon.ask("history", chat=chat, kinds=["died", "revived"])["entries"]
        return len(entries) >= count and entries

    return wait_for(f"{count} entries", read)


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


def test_her_chat_and_her_name_tag_follow_her_through_an_altar_and_a_life_that_no_scan_saw(folder):
    daemon = Daemon(folder)
    with daemon.running(), mod_host(folder / "game", daemon.url, TOKEN) as host:
        daemon.live()
        first = host.tell("name 灵梦 小红")
        namesake = host.tell("spawn touhou_little_maid:hakurei_reimu")
        wait_for("her namesake", lambda: daemon.ask("maid", maid=namesake))
        wait_for("her name tag", lambda: daemon.ask("bind", chat="c", maid="小红"))
        host.tell(f"kill {namesake}")
        host.tell("kill 小红")
        news(daemon, "c", 1)
        host.tell("stall 0.5\naltar 小红\nkill 灵梦")  # She lives for less than a tick.
        second = news(daemon, "c", 3)[-1]["maid"]
        third = host.tell(f"revive {second} altar")

        entries = news(daemon, "c", 4)
        assert [(each["kind"], each["maid"]) for each in entries] == [
            ("died", first),
            ("revived", second),
            ("died", second),
            ("revived", third),
        ]
        assert not any(each["data"].get("guessed") for each in entries)
        her = daemon.ask("maid", maid="小红", chat="c")
        assert (her["id"], her["name"], her["first_id"]) == (third, "博丽灵梦", first)


def test_a_binding_follows_her_into_a_restored_world(folder):
    daemon = Daemon(folder)
    with daemon.running(), mod_host(folder / "game", daemon.url, TOKEN) as host:
        daemon.live()
        daemon.ask("bind", chat="c", maid="灵梦")
        host.tell("backup")
        first = host.tell("kill 灵梦")
        host.tell("altar 灵梦")
        news(daemon, "c", 2)
        host.tell("rollback 0")
        wait_for("her return", lambda: daemon.ask("maid", maid=first)["present"])
        assert daemon.ask("maid", maid="灵梦", chat="c")["id"] == first
        host.tell("kill 灵梦")
        deaths = wait_for(
            "her second death", lambda: [e for e in news(daemon, "c", 3) if e["kind"] == "died"][1:]
        )
        assert [each["maid"] for each in deaths] == [first]
