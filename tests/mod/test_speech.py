"""The mod as a site in a maid's chat settings, with each pitfall of the game's chat."""

import pytest

from bridge.sim.demo.modhost import HOST_JAR, java_tool
from bridge.sim.demo.processes import running_game, wait_for
from tests.mod.support import STEVE, dump, logged, on_both_loaders, peer_and_host

SAY, DECLINE = "maidlink:say", "maidlink:decline"


def texts(peer):
    peer.settle()
    return [event["data"]["text"] for event in peer.all("event")]


@on_both_loaders
def test_she_thinks_until_the_answer_is_her_bubble(linked):
    peer, host = linked
    host.tell("language 灵梦 zh_cn")
    id = host.tell("chat 灵梦 §c去种地吧 <Alex> 快点")
    [event] = peer.events(1)
    assert (event["kind"], event["maid"]) == ("chat", id)
    said = {"player": STEVE, "player_name": "Steve", "text": "去种地吧 ‹Alex› 快点", "language": "zh_cn"}
    assert event["data"] == said
    assert dump(host)["maids"][id]["thinking"] == 1
    assert peer.call(id, SAY, text=" ", reply_to=1)[0] == "REJECTED"  # The game would count it as a failure.
    assert peer.call(id, SAY, text="§a好的\n<Steve> 嗯", reply_to=1) == ("OK", None)
    assert host.hear("bubble") == "bubble 博丽灵梦: 好的 ‹Steve› 嗯"
    assert peer.call(id, SAY, text="again", reply_to=1)[0] == "REJECTED"
    maid = dump(host)["maids"][id]
    assert maid["thinking"] == 0 and maid["history"][-1].startswith("maid: 好的 ‹Steve› 嗯---")


def test_speaking_unasked_leaves_a_waiting_line_and_her_history_alone(linked):
    peer, host = linked
    id = host.tell("chat 灵梦 hello")
    assert peer.call(id, SAY, text="回家吃饭了")[0] == "OK"
    host.hear("bubble 博丽灵梦: 回家吃饭了")
    maid = dump(host)["maids"][id]
    assert (maid["thinking"], maid["history"]) == (1, ["player: hello"])

    host.tell("unload 灵梦")
    host.tell("load 灵梦")  # She is a new object now.
    assert peer.call(id, SAY, text="我回来了", reply_to=1)[0] == "OK"
    host.hear("bubble 博丽灵梦: 我回来了")


@on_both_loaders
def test_the_owner_is_told_why_no_answer_comes(linked):
    peer, host = linked
    host.tell("language 灵梦 zh_cn")
    id = host.tell("chat 灵梦 在吗")
    assert peer.call(id, DECLINE, reply_to=1, reason="no_voice")[0] == "OK"
    host.hear("notice Steve: [maidlink] 还没有聊天替 博丽灵梦 回答")
    assert dump(host)["maids"][id]["thinking"] == 0

    other = host.tell("chat 琪露诺 hello")
    peer.refusing = True
    peer.connection.close()
    host.hear("notice Alex: [maidlink] 琪露诺 cannot answer now")
    host.tell("chat 灵梦 在吗")
    host.hear("notice Steve: [maidlink] 博丽灵梦 现在无法回答")
    maids = dump(host)["maids"]
    assert maids[id]["thinking"] == maids[other]["thinking"] == 0


def test_an_owner_who_has_logged_off_breaks_nothing(linked):
    peer, host = linked
    id = host.tell("chat 灵梦 bye")
    host.tell("logout")
    assert peer.call(id, DECLINE, reply_to=1, reason="other")[0] == "OK"
    assert dump(host)["maids"][id]["thinking"] == 0 and not logged(host, "notice")


def test_the_caller_learns_that_her_owner_is_not_there_to_read_it(linked):
    peer, host = linked
    host.tell("tts 灵梦 10")  # The game's voice service would drop the line.
    id = host.tell("chat 灵梦 bye")
    host.tell("logout")
    for more in ({"reply_to": 1}, {}):
        code, text = peer.call(id, SAY, text="晚安", **more)
        assert code == "OK" and "owner is offline" in text
    maid = dump(host)["maids"][id]
    assert len(logged(host, "bubble 博丽灵梦: 晚安")) == 2 and maid["thinking"] == 0
    assert maid["history"] == ["player: bye", "maid: 晚安---晚安"]


def test_an_answer_is_ok_only_once_her_voice_service_has_let_the_bubble_out(linked):
    peer, host = linked
    host.tell("tts 灵梦 500")
    id = host.tell("chat 灵梦 one")
    assert peer.call(id, SAY, text="一", reply_to=1) == ("OK", None)
    assert dump(host)["maids"][id]["thinking"] == 0
    host.tell("tts 灵梦 60000")
    host.tell("chat 灵梦 two")
    code, text = peer.call(id, SAY, within_ms=2000, text="二", reply_to=2)
    assert code == "UNKNOWN" and "voice service" in text
    assert logged(host, "bubble") == ["bubble 博丽灵梦: 一"]


def test_her_first_message_is_heard_though_she_has_no_persona(linked):
    peer, host = linked
    host.tell("persona 咲夜 A perfect maid")
    before = {id: maid["persona"] for id, maid in dump(host)["maids"].items()}
    assert before[host.tell("chat 灵梦 first")] == ""
    host.tell("chat 咲夜 second")
    assert texts(peer) == ["first", "second"]
    assert {id: maid["persona"] for id, maid in dump(host)["maids"].items()} == before


@on_both_loaders
def test_housekeeping_reaches_no_agent_and_changes_nothing(linked):
    peer, host = linked
    host.tell("persona 灵梦 A shrine maiden")
    host.tell("autogen 灵梦")
    host.tell("addon 灵梦 Talk to yourself")
    id = host.tell("summary 灵梦 after a summary")
    host.tell("summary 咲夜 with no persona")
    host.tell("chat 咲夜 no second summary")
    assert sorted(texts(peer)) == ["after a summary", "no second summary", "with no persona"]
    assert len(logged(host, "asks for a summary")) == 2 and not logged(host, "ERROR")
    maid = dump(host)["maids"][id]
    assert (maid["persona"], maid["history"]) == ("A shrine maiden", ["player: after a summary"])


def test_other_maids_keep_the_games_own_ai(linked):
    peer, host = linked
    host.tell("site 咲夜 deepseek")
    id = host.tell("chat 咲夜 hello")
    host.hear("the game's own AI is asked")
    assert texts(peer) == []
    assert peer.call(id, SAY, text="hi")[0] == "OK"  # Speaking needs no site.


@pytest.mark.parametrize("enabled", [True, False])
def test_the_site_comes_back_after_a_reload_as_the_operator_left_it(linked, enabled):
    peer, host = linked
    host.tell("sites on" if enabled else "sites off")
    ours = {"type": "openai", "url": "http://127.0.0.1:0/maidlink", "secret": "", "models": 1}
    wait_for("our site", lambda: dump(host)["site"] == ours | {"enabled": enabled})
    host.tell("chat 灵梦 hello")
    assert texts(peer) == (["hello"] if enabled else [])
    assert not logged(host, "at the site deepseek")


def test_a_site_that_an_operator_disables_or_deletes_sends_her_lines_nowhere(linked):
    peer, host = linked
    for action, heard in [("reload", 1), ("disable", 0), ("reload", 0), ("enable", 1), ("delete", 0)]:
        host.tell(f"operator {action}")
        assert host.hear("the operator") == "the operator got the sites"
        assert wait_for("the site", lambda: dump(host).get("site"))["enabled"] == bool(heard)
        before, notices = len(texts(peer)), len(logged(host, "switched the site maidlink off"))
        host.tell("chat 灵梦 hello")
        assert len(texts(peer)) - before == heard, action
        assert len(logged(host, "switched the site maidlink off")) - notices == 1 - heard
    host.tell("restart 0")
    host.hear("the server has started")
    assert not dump(host)["site"]["enabled"] and not logged(host, "the game's own AI is asked")
    assert len(logged(host, "site maidlink was deleted")) == 1


@on_both_loaders
def test_a_line_that_self_talk_holds_back_is_heard_or_its_speaker_is_told(linked):
    peer, host = linked
    host.tell("self_talk 灵梦 resumes")
    host.tell("chat 灵梦 one")
    host.tell("prompt 灵梦 an add-on's prompt")
    host.tell("summary 灵梦 two")
    wait_for("the line after the summary", lambda: "two" in texts(peer))
    host.tell("self_talk 灵梦 aside")
    host.tell("chat 灵梦 three")
    assert texts(peer) == ["one", "two", "three"] and not logged(host, "held your words back")
    host.tell("self_talk 灵梦 drops")
    host.tell("chat 灵梦 four")
    wait_for("the notice", lambda: logged(host, "held your words back"))
    assert not logged(host, "ERROR") and len(texts(peer)) == 3


def test_without_the_mod_her_lines_go_nowhere(folder):
    with peer_and_host(folder):
        pass
    for jar in (folder / "mods").iterdir():
        jar.unlink()
    with running_game([java_tool("java"), "-cp", str(HOST_JAR), "maidlink.host.Host"], cwd=folder) as host:
        host.hear("the server has started")
        host.tell("chat 灵梦 a secret")
        [asked] = logged(host, "the game's own AI is asked")
        assert asked.endswith("at the site maidlink, http://127.0.0.1:0/maidlink")
