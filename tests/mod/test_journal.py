"""Events and speech from the jar, through the real daemon, to its commands."""

from bridge.sim.demo.modhost import mod_host
from bridge.sim.demo.processes import wait_for
from tests.mod.support import TOKEN, Daemon, dump, maidlink


def entries(daemon, kind):
    return daemon.ask("history", kinds=[kind])["entries"]


def test_a_death_while_the_daemon_is_stopped_is_journalled_once_and_she_is_revived(folder):
    daemon = Daemon(folder)
    with mod_host(folder / "game", daemon.url, TOKEN) as host:
        host.tell("still")
        with daemon.running():
            daemon.live()
            daemon.ask("bind", chat="friends", maid="灵梦")
        place = next(iter(dump(host)["maids"].values()))["values"]["self_position"]
        dead = host.tell("kill 灵梦")

        with daemon.running():
            wait_for("her death", lambda: entries(daemon, "died"))
            daemon.process.kill()
        with daemon.running():
            daemon.live()
            assert daemon.ask("maid", maid=dead)["left_reason"] == "died"
            revived = host.tell("revive 灵梦")
            [revival] = wait_for("her revival", lambda: entries(daemon, "revived"))
            assert (revival["maid"], revival["data"]["was"], revival["chats"]) == (revived, dead, ["friends"])
            assert not revival["data"].get("guessed")
            assert [entry["maid"] for entry in entries(daemon, "died")] == [dead]
            assert not entries(daemon, "missed")
            told = maidlink("history", "--within", "8h", "--socket", daemon.socket).stdout
            assert "killed by Zombie" in told and f"at {place} in the Overworld" in told
            assert daemon.ask("maid", maid=revived)["owner_name"] == "Steve"


def test_a_line_is_answered_as_her_bubble(folder):
    daemon = Daemon(folder)
    with daemon.running(), mod_host(folder / "game", daemon.url, TOKEN) as host:
        daemon.live()
        host.tell("chat 琪露诺 hello")
        host.hear("notice Alex: [maidlink] No chat answers for 琪露诺 yet")

        daemon.ask("bind", chat="friends", maid="灵梦", access="control", voice=True)
        host.tell("chat 灵梦 去种地吧")
        [line] = wait_for("the line", lambda: [e for e in entries(daemon, "chat") if e["name"] == "博丽灵梦"])
        assert (line["data"]["text"], line["data"]["player_name"]) == ("去种地吧", "Steve")
        answer = {"text": "好的", "reply_to": line["id"], "chat": "friends", "timeout": 10}
        assert daemon.ask("say", **answer)["code"] == "OK"
        host.hear("bubble 博丽灵梦: 好的")
        assert daemon.ask("say", **answer)["code"] == "REJECTED"

        said = maidlink("say", "--maid", "灵梦", "回家吃饭了", "--timeout", 10, "--socket", daemon.socket)
        assert said.returncode == 0
        host.hear("bubble 博丽灵梦: 回家吃饭了")

        host.tell("chat 灵梦 还在吗")
        last = wait_for(
            "the line", lambda: entries(daemon, "chat")[-1]["id"] > line["id"] and entries(daemon, "chat")[-1]
        )
        host.tell("restart 0")
        host.hear("the server has started")
        host.tell("chat 灵梦 a new run counts from 1 again")
        wait_for("the new run", lambda: entries(daemon, "chat")[-1]["id"] > last["id"])
        daemon.live()
        assert daemon.ask("say", **answer | {"reply_to": last["id"]})["code"] == "EXPIRED"
