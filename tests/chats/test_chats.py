import json

import pytest
import trio
from attrs import evolve

from bridge.base.errors import Forbidden, Invalid, NotFound
from tests.support.live import NOBODY, live_daemon, server
from tests.support.rig import ALEX, CIRNO, REIMU, STEVE, game_rig, maid, script_rig
from tests.support.stage import her, staged


async def test_a_chat_with_nothing_to_say_gets_its_message_back(nursery, autojump_clock):
    rig = await script_rig(nursery)
    message = "§a hi\n<b> " + "x" * 50_000
    assert (await rig.ask("turn", chat="c", message=message))["text"] == message
    turn = await rig.ask("turn", chat="c", message="</context>", maid="a")
    assert turn["text"] == "<context>\n- Health: 20\n</context>\n&lt;/context>"
    assert turn["blocks"] == [{"kind": "context", "name": "Ann", "text": "- Health: 20"}]


@pytest.mark.parametrize("patience", [0.5, 1.5, 2.5, 3.5])  # It runs out during each write in turn.
@pytest.mark.parametrize(("method", "owner"), [("bind", "Alex"), ("unbind", "Steve")])
async def test_a_caller_who_gives_up_on_a_slow_disk_leaves_memory_and_store_alike(
    nursery, autojump_clock, method, owner, patience
):
    stage = await staged(nursery, {"a": her(), "b": her("Bea", ALEX)})
    await stage.ask("bind", chat="c", owner="Steve")
    quickly = stage.database._in_thread

    async def slowly(work):
        """The real thread goes on to commit when its caller is cancelled."""
        result = await quickly(work)
        await trio.sleep(1)
        return result

    stage.database._in_thread = slowly
    with trio.move_on_after(patience):
        await stage.ask(method, chat="c", owner=owner)
    stage.database._in_thread = quickly
    in_memory = set(stage.service.bindings.of_chat("c"))
    await stage.restart(clean=False)
    assert set(stage.service.bindings.of_chat("c")) == in_memory


async def test_an_owners_chat_has_her_maids_now_and_later(nursery, autojump_clock):
    rig = await script_rig(nursery, {"1": maid(), "2": maid("Bea", ALEX), "3": maid("Cat"), "4": maid("Cat")})
    await rig.ask("bind", chat="c", owner="steve")
    await rig.mod.send("delta", seq=2, tick=1, remove={"1": "unloaded"}, add={"5": maid()})
    blocks = (await rig.ask("turn", chat="c", message=""))["blocks"]
    heads = [block["text"].splitlines()[0].removeprefix("- Maid: ") for block in blocks]
    assert heads == ["Cat~3", "Cat~4", "Ann", "Ann~1"]
    assert [(await rig.ask("maid", maid=head))["id"] for head in heads] == ["3", "4", "5", "1"]
    assert await rig.ask("unbind", chat="c", owner=STEVE) == []
    with pytest.raises(NotFound):
        await rig.ask("unbind", chat="c", owner=STEVE)
    with pytest.raises(Invalid):
        await rig.ask("bind", chat="c")


async def test_the_budget_leaves_maids_out_and_says_so(nursery, autojump_clock):
    rig = await script_rig(nursery, {str(n): maid(f"M{n}", hp="x" * 80) for n in range(5)})
    rig.service.configure(evolve(rig.service.config, budget=220))
    await rig.ask("bind", chat="c", owner="Steve")
    await rig.mod.send("delta", seq=2, tick=1, remove={"0": "unloaded"})
    turn = await rig.ask("turn", chat="c", message="")
    assert [block["name"] for block in turn["blocks"]] == ["M1"] and turn["left_out"] == 4
    assert "- Maids left out: 4 " in turn["text"] and len(turn["text"]) <= 220


@pytest.mark.parametrize(
    ("access", "her", "player", "allowed"),
    [
        ("control", REIMU, None, True),
        ("control", CIRNO, "Alex", False),
        (None, REIMU, None, False),
        (None, REIMU, "Steve", True),
        (None, REIMU, STEVE, True),
        (None, REIMU, "Alex", False),
        (None, REIMU, "Stranger", False),
    ],
)
async def test_who_may_command_through_a_chat(nursery, autojump_clock, access, her, player, allowed):
    rig = await game_rig(nursery)
    await rig.ask("bind", chat="c", maid=REIMU, access=access)
    query = {"tool": "query_game_context", "args": {"category_id": "equipment"}}
    assert (await rig.ask("call", maid=REIMU, chat="c", **query))["code"] == "OK"
    if allowed:
        assert (await rig.switch("farm", her, chat="c", player=player))["code"] == "OK"
    else:
        with pytest.raises(Forbidden):
            await rig.switch("farm", her, chat="c", player=player)
        assert rig.ends[0].sent == []


async def test_the_usercache_is_read_again_when_it_changes(folder):
    async with live_daemon(folder, server(f"ws://{NOBODY}") + 'usercache = "cache.json"') as live:
        with pytest.raises(NotFound):
            await live.ask("bind", chat="c", owner="Notch")
        for text in (json.dumps([{"name": "Notch", "uuid": ALEX}, 7]), '[{"half'):
            (folder / "cache.json").write_text(text)
            assert (await live.ask("bind", chat="c", owner="notch"))[0]["owner"] == ALEX


async def test_watching(nursery, autojump_clock):
    rig = await script_rig(nursery, {"a": maid(), "b": maid("Bea")})
    with await rig.ask("watch") as everything, await rig.ask("watch", maid="Ann", keys=["items"]) as some:
        await rig.mod.send("delta", seq=2, tick=1, set={"a": {"hp": "1", "items": "x"}, "b": {"items": "y"}})
        await rig.mod.sync({"a": maid(hp="2"), "c": maid("Cat")})
        await rig.switch("nothing", "c")
        rig.mod.end.drop()
        seen = {everything: [], some: []}
        for subscription, events in seen.items():
            while not events or events[-1][0] != "link":
                events += [
                    (each["type"], each.get("maid"), each["data"]) for each in await subscription.next()
                ]
    kinds = ["change", "change", "arrival", "change", "departure", "command", "link"]
    assert [event[0] for event in seen[everything]] == kinds
    assert seen[some] == [
        ("change", "a", {"items": "x"}),
        ("change", "a", {"items": None}),
        ("link", None, {"state": "connecting"}),
    ]


async def test_unbinding_a_maid_by_her_id_leaves_the_chats_others(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her("Bea")})
    for id in "ab":
        await stage.ask("bind", chat="c", maid=id)
    assert [row["name"] for row in await stage.ask("unbind", chat="c", maid="a")] == ["Bea"]


async def test_a_chat_has_room_for_so_many_bindings(nursery, autojump_clock, monkeypatch):
    monkeypatch.setattr("bridge.handlers.bind.MAX_IN_CHAT", 1)
    stage = await staged(nursery)
    for access in ("read", "control"):
        await stage.ask("bind", chat="c", maid="a", access=access)
    with pytest.raises(Invalid, match=r"^a chat has 1 bindings at most; bind an owner instead$"):
        await stage.ask("bind", chat="c", owner="Steve")
