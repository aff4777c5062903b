"""/maidlink and its words for pairing, as players and the console type them."""

import re

from bridge import __version__
from bridge.sim.demo.modhost import mod_host
from bridge.sim.demo.processes import wait_for
from tests.mod.support import STEVE, TOKEN, Daemon, logged, on_both_loaders, peer_and_host


def told(host, who, command):
    """All that anybody is told, which must go to him alone."""
    before = len(logged(host, "notice "))
    host.tell(f"run {who} {command}")
    lines = logged(host, "notice ")[before:]
    assert all(line.startswith(f"notice {who}: ") for line in lines)
    return "\n".join(lines)


@on_both_loaders
def test_a_player_sees_the_link_and_his_own_maids_in_his_language(linked):
    _, host = linked
    host.tell("site 咲夜 deepseek")
    steves = told(host, "Steve", "/maidlink")
    assert "连接正常" in steves and "版本" not in steves and "琪露诺" not in steves
    assert steves.count("博丽灵梦") == 2 and steves.count("咲夜") == 1, "only one has our site"
    host.tell("player Alex en_gb")
    assert "Your loaded maids: 琪露诺\n" in told(host, "Alex", "maidlink")
    host.tell("unload 琪露诺")
    assert "None of your maids" in told(host, "Alex", "maidlink")


@on_both_loaders
def test_only_an_operator_gets_the_cause_the_versions_and_the_cost(folder, loader):
    daemon = Daemon(folder)
    with mod_host(folder / "game", daemon.url, TOKEN, loader=loader) as host:
        wait_for("a failed attempt", lambda: logged(host, "is down"))
        plain = told(host, "Steve", "maidlink")
        assert "连接已断开" in plain and "原因：" not in plain and "listen" not in plain
        host.tell("player Steve op")
        assert "请启动后台程序" in told(host, "Steve", "maidlink")
        consoles = told(host, "console", "maidlink")
        assert "Cure: start the daemon" in consoles and "your maids" not in consoles.lower()
        assert re.search(rf"maidlink-mod {__version__} .*Forge \d.*TLM 1\.5\.3", consoles)
        assert "没有任何改变" in told(host, "Steve", "maidlink pair 123456")
        with daemon.running():
            daemon.live()
            consoles = told(host, "console", "maidlink")
        assert "The link is up" in consoles and "Cause" not in consoles
        assert float(re.search(r"([\d.]+) ms at most", consoles)[1]) > 0


def test_in_single_player_he_gets_the_cause_without_cheats(folder):
    with mod_host(folder, singleplayer=True) as host:
        wait_for("a failed attempt", lambda: logged(host, "is down"))
        assert "maidlink.properties" in told(host, "Steve", "maidlink")


@on_both_loaders
def test_the_commands_survive_a_reload_and_another_server(folder, loader):
    """As on Mohist and Arclight, the stand-in's reload drops a command that was added late."""
    with peer_and_host(folder, loader=loader) as (peer, host):
        for line in ["run console reload", "restart 0", "run console reload"]:
            host.tell(line)
            if line == "restart 0":
                wait_for("the next hello", lambda: len(peer.all("hello")) == 2)
            assert told(host, "Steve", "maidlink").count("连接正常") == 1
            assert "/maid pair Steve" in told(host, "Steve", "maidlink pair")


def answered(host, who, command, expected):
    """What he is told once the daemon has answered."""
    before = len(logged(host, "notice "))
    host.tell(f"run {who} {command}")
    wait_for(expected, lambda: expected in "".join(logged(host, "notice ")[before:]))
    lines = logged(host, "notice ")[before:]
    assert all(line.startswith(f"notice {who}: [maidlink] ") for line in lines)
    return "\n".join(lines)


@on_both_loaders
def test_a_player_pairs_and_unpairs(folder, loader):
    daemon = Daemon(folder)
    with daemon.running(), mod_host(folder / "game", daemon.url, TOKEN, loader=loader) as host:
        daemon.live()
        code = daemon.ask("pair", chat="g", account="qq:1", player="steve", nickname="§k小\n王")["code"]
        assert "Only a player" in told(host, "console", f"maidlink pair {code}")
        host.tell("player Alex en_us")
        answered(host, "Alex", f"maidlink pair{code}", "for another player")
        assert "nothing to confirm" in told(host, "Alex", "maidlink confirm")
        offer = answered(host, "Steve", f"maidlink pair <{code}>", "/maidlink confirm")
        assert "账号 qq:1 " in offer and "“小 王”" in offer and daemon.ask("pairings") == []
        answered(host, "Steve", "maidlink confirm", "配对成功")
        assert [(each["account"], each["player"]) for each in daemon.ask("pairings")] == [("qq:1", STEVE)]
        assert daemon.ask("bindings", chat="g")[0]["voice"]
        answered(host, "Steve", "maidlink unpair", "已解除与 qq:1")
        assert daemon.ask("pairings") == daemon.ask("bindings") == []
