"""One server with several worlds: who sees which, and what moves from one to another."""

import pytest
import trio
from attrs import evolve

from bridge.base.errors import NotFound
from tests.journal.test_reading import news
from tests.support.rig import ALEX, STEVE, until
from tests.support.stage import VITALS, drain, her, staged

B = {"b": her(), "c": her("Cat", ALEX)}


async def in_a(nursery):
    """The chat `group` was bound by a chat command, and `all` on the command line."""
    stage = await staged(nursery, features=["events"], world="A")
    await stage.ask("bind", chat="group", owner=STEVE, these_worlds=True)
    await stage.ask("bind", chat="hers", maid="a")
    await stage.ask("bind", chat="all", owner=STEVE)
    return stage


async def roster(stage, **params):
    return {each["id"]: each["fresh"] for each in (await stage.ask("roster", **params))["maids"]}


async def crash(stage, seconds=60):
    stage.rig.up = False
    stage.mod.end.drop()
    await trio.sleep(seconds)
    stage.rig.up = True
    await stage.live()


@pytest.mark.parametrize("restart", [None, "clean", "kill"])
async def test_each_asker_sees_the_last_world_that_he_may(nursery, autojump_clock, restart):
    stage = await in_a(nursery)
    await stage.open("B", B)
    if restart:
        await trio.sleep(25)
        await stage.restart(clean=restart == "clean")
    assert await roster(stage) == {"b": True, "c": True} and await roster(stage, chat="all") == {"b": True}
    assert await stage.id_of("Ann") == await stage.id_of("Ann", chat="all") == "b"
    for chat in "group", "hers":
        assert await roster(stage, chat=chat) == {"a": False} and await stage.id_of("Ann", chat=chat) == "a"
        assert "not live" in (await stage.ask("turn", chat=chat, message="hi"))["text"]
        result = await stage.switch("farm", "Ann", chat=chat, player="Steve")
        assert result["code"] == "OFFLINE" and not stage.commands
    await stage.open("A", {"a": her()})
    assert await roster(stage) == await roster(stage, chat="group") == {"a": True}
    assert set(await stage.kinds()) == {"command"}  # Nobody has come or gone.


async def test_a_group_learns_nothing_of_a_private_save(nursery, autojump_clock):
    stage = await in_a(nursery)
    with await stage.ask("tail", chat="group") as stream:
        await stage.open("B", B)
        await stage.event("died", "b", n=3)
        await crash(stage)
        assert await stage.kinds(chat="all") == ["missed", "died", "link", "link"]
        assert all(set(each["chats"]) <= {"all"} for each in await stage.entries())
        assert await drain(stream) == []
    for chat in "group", "hers":
        assert await stage.entries(chat=chat) == [] and await news(stage, chat) == []
        with pytest.raises(NotFound, match="no maid is called 'Cat'"):
            await stage.ask("maid", chat=chat, maid="Cat")


async def test_an_outage_ends_when_its_own_world_is_back(nursery, autojump_clock):
    stage = await in_a(nursery)
    stage.world, stage.maids = "B", dict(B)
    await crash(stage)
    await stage.restart()
    assert [each["data"]["down"] for each in await stage.entries()] == [True]
    await stage.open("A", {"a": her()})
    assert [each["data"]["down"] for each in await stage.entries(chat="group")] == [True, False]


async def test_a_chat_command_can_bring_a_chat_into_a_new_world(nursery, autojump_clock):
    stage = await in_a(nursery)
    await stage.open("B", B)
    await stage.ask("bind", chat="group", owner=STEVE, these_worlds=True)
    await stage.ask("bind", chat="hers", maid="Cat")
    assert await roster(stage, chat="group") == {"b": True} and await roster(stage, chat="hers") == {
        "c": True
    }


@pytest.mark.parametrize("revived", [False, True])
async def test_what_was_stored_belongs_to_the_first_world_until_another_reports_her(
    nursery, autojump_clock, revived
):
    stage = await staged(nursery, {"a": her(), "x": her("Xia")})
    await stage.delta(set={id: {"work_task": "tlm:farm"} for id in "ax"})
    await stage.delta(remove={"x": "died" if revived else "unloaded"})
    await stage.stop()
    stage.world = "A"
    await stage.start()
    await stage.ask("bind", chat="in A", owner=STEVE, these_worlds=True)
    assert await roster(stage) == {"a": True, "x": False}

    await stage.open("B", B)
    await stage.ask("bind", chat="in B", owner=STEVE, these_worlds=True)
    await stage.delta(add={"y": her("Xia", was="x")} if revived else {"x": her("Xia", task="tlm:farm")})
    await trio.sleep(1)
    for _ in range(2):
        assert await roster(stage, chat="in A") == {"a": False}
        assert [each["name"] for each in await stage.entries(chat="in A")] == ["Ann"]
        assert await stage.kinds(chat="in B") == (
            ["task", "died", "revived"] if revived else ["task", "left", "arrived"]
        )
        await stage.restart()


async def test_a_namesake_in_another_world_is_no_revival(nursery, autojump_clock):
    stage = await staged(nursery, world="A")
    await stage.delta(remove={"a": "died"})
    await stage.open("B", B)
    assert await stage.kinds() == ["died"] and (await stage.ask("maid", maid="Ann"))["first_id"] == "b"


async def test_a_copy_under_another_name_is_another_world(nursery, autojump_clock):
    stage = await in_a(nursery)
    config, mod = stage.service.links["s"].config, stage.mod
    await stage.rig.servers.apply({"s": config, "test": evolve(config, name="test")})
    await stage.live("test")
    assert stage.mod is not mod
    await stage.event("died")
    assert [each["chats"] for each in await stage.entries()] == [["all"]]
    assert [each["server"] for each in (await stage.ask("roster", chat="group"))["maids"]] == ["s"]


@pytest.mark.parametrize("daemon_restarts", [False, True])
async def test_a_clean_stop_is_no_outage(nursery, autojump_clock, daemon_restarts):
    stage = await in_a(nursery)
    await stage.mod.send("stopping")
    stage.rig.up = False
    stage.mod.end.drop()
    await until(lambda: stage.status()["state"] != "live")
    if daemon_restarts:
        await stage.stop()
        stage.life = await nursery.start(stage._live)
        stage.rig.up = False
    await trio.sleep(300)
    assert stage.status()["state"] == "connecting"
    stage.rig.up = True
    await stage.live()
    assert await stage.entries() == []
    await crash(stage)
    assert await stage.kinds() == ["link", "link"]


@pytest.mark.parametrize("how", ["left", "stopped", "another world"])
async def test_owner_online_is_not_kept_when_nothing_can_correct_it(
    nursery, autojump_clock, monkeypatch, how
):
    online = {"maidlink_owner_online": "yes"}
    monkeypatch.setitem(
        VITALS, "items", [*VITALS["items"], {"key": "maidlink_owner_online", "label": "Online"}]
    )
    stage = await in_a(nursery)
    await stage.delta(set={"a": online})
    assert (await stage.ask("maid", maid="a", chat="group"))["values"].items() >= online.items()
    if how == "left":
        await stage.delta(remove={"a": "unloaded"})
    elif how == "stopped":
        stage.rig.up = False
        stage.mod.end.drop()
        await trio.sleep(1)
    else:
        await stage.open("B", B)
    values = (await stage.ask("maid", maid="a", chat="group"))["values"]
    assert "healthy" in values and "maidlink_owner_online" not in values
