"""`forget` lists first, erases only what was confirmed, and only for whom it is."""

import pytest
import trio

from bridge.access.pairings import Pairing
from bridge.base.errors import MaidlinkError, StoreError
from bridge.journal import entry_table as table
from bridge.journal import erasing, rewriting
from bridge.journal.entries import Row
from bridge.maids.caller import Caller
from tests.journal.test_worlds import B, in_a, roster
from tests.support.live import live_daemon
from tests.support.rig import ALEX, STEVE
from tests.support.stage import SPEECH, her, staged

BOT = Caller("bot", chat_prefix="bot/")


async def forget(stage, *caller, **params):
    listed = await stage.ask("forget", *caller, **params)
    done = await stage.ask("forget", *caller, confirm=listed["confirm"], **params)
    assert not listed["done"] and done["done"] and listed["entries"] == done["entries"]
    return done


async def reason(stage, *caller, **params):
    with pytest.raises(MaidlinkError) as caught:
        await stage.ask("forget", *caller, **params)
    return caught.value.data.get("reason") or caught.value.kind


async def talking(nursery):
    stage = await staged(nursery, {"a": her(), "c": her("Cat", ALEX)}, SPEECH)
    await stage.event("chat", text="my chest code is 4711")
    await stage.event("chat", "c", name="Cat", owner=ALEX, text="hello")
    await stage.ask("say", maid="a", text="4711, noted")
    await stage.event("hurt")
    return stage


async def test_a_player_erases_his_own_talk_and_nothing_else(nursery, autojump_clock):
    stage, his = await talking(nursery), {"talk": True, "player": "Steve", "chat": "group"}
    alexs = await stage.ask("forget", BOT, talk=True, player="Alex")
    listed = await stage.ask("forget", BOT, confirm=alexs["confirm"], **his)
    assert (listed["done"], listed["entries"]) == (False, 2) and "4711" not in listed["text"]
    assert len(await stage.entries()) == 4
    assert "Backups" in (await forget(stage, BOT, **his))["text"]
    for _ in range(2):
        assert [(each["name"], each["kind"]) for each in await stage.entries(after=0)] == [
            ("Cat", "chat"),
            ("Ann", "hurt"),
        ]
        await stage.restart()
    assert stage.database.sql("SELECT total(size) FROM journal") == stage.database.sql(
        "SELECT value FROM numbers WHERE name = 'journal_bytes'"
    )


async def test_erased_talk_is_nowhere_in_the_stores_folder(folder):
    def fill(db):
        db.execute("PRAGMA secure_delete = OFF")  # As a release before this one left its pages.
        for n in range(600):
            said = f'{{"text":"{"secret" if n % 2 else "public"} {"x" * (n * 7 % 900)}"}}'
            table.append(db, [Row(0, now, "s", "a", "Ann", STEVE if n % 2 else ALEX, "chat", said)], now)
        db.execute("DELETE FROM journal WHERE id < 100")
        db.execute("PRAGMA secure_delete = ON")

    async with live_daemon(folder) as live:
        now = live.service.events.now()
        await live.service.save()
        await live.service.database.write(fill)
        assert (await forget(live, talk=True, player=STEVE))["entries"] == 251
        stored = b"".join(each.read_bytes() for each in (folder / "state").iterdir() if each.is_file())
    assert b"secret" not in stored and b"public" in stored


@pytest.mark.parametrize("then", ["restart", "the game closes"])
async def test_a_large_file_is_not_rewritten_while_a_game_is_connected(
    nursery, autojump_clock, monkeypatch, then
):
    monkeypatch.setattr(rewriting, "QUICK_BYTES", 1)
    monkeypatch.setattr(erasing, "SLICE", 1)
    stage, statements = await talking(nursery), []
    stage.database._connection.set_trace_callback(statements.append)
    assert (await forget(stage, talk=True, player=STEVE))["entries"] == 2
    assert sum(each.startswith("DELETE FROM journal NOT INDEXED") for each in statements) == 4
    assert await stage.kinds() == ["chat", "hurt"]
    stage.service.journal._writer.expire_now()
    await trio.sleep(60)
    assert "VACUUM" not in statements
    if then == "restart":
        await stage.restart(clean=False)
    else:
        stage.rig.up = False
        stage.mod.end.drop()
        await trio.sleep(3700)
    assert statements.count("VACUUM") == 1
    await stage.restart()
    assert statements.count("VACUUM") == 1


async def test_a_store_that_cannot_be_written_is_not_said_to_have_forgotten(nursery, autojump_clock):
    stage = await talking(nursery)
    code = (await stage.ask("forget", talk=True, player="Steve"))["confirm"]
    stage.database.broken = True
    with pytest.raises(StoreError):
        await stage.ask("forget", talk=True, player="Steve", confirm=code)


async def test_a_maid_goes_with_all_her_lives_entries_and_bindings(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "twin": her(), "c": her("Cat")})
    await stage.ask("bind", chat="c", maid="a")
    await stage.delta(remove={"a": "died"}, add={"a2": her(was="a")})
    await stage.delta(remove={"a2": "died", "c": "died"})
    done = await forget(stage, BOT, maid="ann", player="Steve")
    assert (done["maids"], done["entries"], done["bindings"]) == (1, 3, 1)
    for _ in range(2):
        assert {each["id"] for each in await stage.ask("maids")} == {"twin", "c"}
        assert [each["name"] for each in await stage.entries()] == ["Cat"] and not await stage.ask("bindings")
        await stage.restart(clean=False)
    assert not stage.database.sql("SELECT * FROM lives") and not stage.database.sql("SELECT * FROM revivals")


async def test_who_may_forget_what(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her(), "c": her("Catherine"), "d": her("Dee")})
    await stage.delta(remove=dict.fromkeys("abc", "died"))
    steve = {"player": "Steve"}
    assert await reason(stage, BOT, maid="Cat", **steve) == "no_maid"
    assert await reason(stage, BOT, maid="Ann", **steve) == "several_maids"
    assert await reason(stage, BOT, maid="Dee", **steve) == "still_here"
    assert await reason(stage, BOT, maid="Catherine", player="Alex", admin=True) == "not_owner"
    assert await reason(stage, BOT, maid="Catherine", admin=True) == "unpaired"
    assert await reason(stage, BOT, talk=True, account="qq:1") == "unpaired"
    assert await reason(stage, BOT, world="s", **steve) == "admins_only"
    assert await reason(stage, BOT, world="s", admin=True) == "still_open"
    assert await reason(stage, world="t") == "no_world"
    assert await reason(stage) == await reason(stage, maid="a", talk=True) == "invalid"
    assert await reason(stage, Caller("r", control=False), talk=True, **steve) == "forbidden"
    assert await reason(stage, Caller("n", owners=frozenset([ALEX])), talk=True, **steve) == "not_owner"
    assert (await forget(stage, maid="b"))["name"] == "Ann"


async def test_an_old_world_goes_with_all_that_held_only_there(nursery, autojump_clock):
    stage = await in_a(nursery)
    await stage.service.pairings.change([Pairing("", "qq:1", "s", "group", STEVE, "Steve", "", False)])
    await stage.event("hurt")
    await stage.ask("bind", chat="both", owner=STEVE, these_worlds=True)
    await stage.open("B", B)
    await stage.ask("bind", chat="both", owner=STEVE, these_worlds=True)
    await stage.event("hurt", "b")
    done = await forget(stage, BOT, world="A", admin=True)
    assert [done[each] for each in ("maids", "entries", "bindings", "pairings")] == [1, 1, 3, 1]
    await stage.restart(clean=False)
    assert [each["id"] for each in stage.status()["worlds"]] == ["B"] and not list(stage.service.pairings)
    assert [each["chat"] for each in await stage.ask("bindings")] == ["all", "both"]
    assert [each["maid"] for each in await stage.entries()] == ["b"]
    await stage.open("A", {"a": her()})
    assert await roster(stage, chat="both") == {"b": False}


async def test_the_last_world_can_go_once_its_game_is_closed(nursery, autojump_clock):
    stage = await in_a(nursery)
    await stage.open("B", B)
    stage.rig.up = False
    stage.mod.end.drop()
    await trio.sleep(1)
    assert (await forget(stage, world=stage.status()["worlds"][-1]["world"]))["maids"] == 2
    assert await roster(stage) == {"a": False}
    assert stage.database.sql("SELECT uuid FROM maids") == [("a",)]
