"""`history`, `tail` and the news in a turn."""

import sqlite3

import trio
from hypothesis import given
from hypothesis import strategies as st

from bridge.base.config.settings import PluginsConfig
from bridge.base.store import schema
from bridge.journal import entry_table as table
from bridge.journal import searching
from bridge.journal.entries import Group, Row, Selection
from bridge.journal.kinds import ours
from bridge.maids.caller import SOCKET, Caller
from tests.support.rig import ALEX, STEVE
from tests.support.stage import drain, her, staged


async def change_tasks(stage, times, maid="a"):
    for number in range(times):
        await stage.delta(set={maid: {"work_task": f"tlm:{trio.current_time()}-{number}"}})
    await trio.sleep(1)


def choices(*values):
    return st.none() | st.frozensets(st.sampled_from(values))


def a_row(time, server, maid, owner, kind, private):
    about = ("", "", "") if kind in ("link", "missed") else (maid, "name", owner)
    return Row(0, time, server, *about, kind, "{}", private, world=server)


SERVER, MAID, OWNER = st.sampled_from("st"), st.sampled_from("abc"), st.sampled_from("xy")
ROWS = st.builds(
    a_row,
    st.integers(0, 9),
    SERVER,
    MAID,
    OWNER,
    st.sampled_from([*ours(), "tea"]),
    st.sampled_from(["", "bot/c", "c"]),
)
OWNERS = st.dictionaries(OWNER, st.none() | st.frozensets(SERVER))
GROUPS = st.builds(Group, st.frozensets(st.tuples(SERVER, MAID)), OWNERS, st.frozensets(SERVER))
SELECTIONS = st.builds(
    Selection,
    st.sampled_from([lambda row: True, lambda row: row.private == "bot/c"]),
    choices("s", "t"),
    choices("x", "y"),
    choices("s", "t"),
    st.none() | SERVER,
    st.lists(GROUPS, max_size=2).map(tuple),
    choices("died", "task", "link", "chat", "tea"),
    st.none() | st.integers(0, 9),
    st.frozensets(st.sampled_from(["missed", "command", "tea"])),
)


@given(
    st.lists(ROWS, min_size=20, max_size=60),
    SELECTIONS,
    st.integers(0, 20),
    st.integers(1, 20),
    st.booleans(),
)
def test_the_indexes_find_exactly_what_a_selection_matches(drafts, selection, after, limit, newest):
    db = sqlite3.connect(":memory:")
    db.executescript(";".join(schema.MIGRATIONS))
    rows = [table.append(db, [draft], draft.time)[0][0] for draft in drafts]
    matching = [row for row in rows if row.id > after and selection.matches(row)]
    page = searching.select(db, selection, after, limit, newest=newest)
    assert (page.rows, page.more) == (
        matching[-limit:] if newest else matching[:limit],
        len(matching) > limit,
    )
    assert searching.overview(db, selection, after).rows == matching
    db.close()


async def test_history_gives_the_newest_or_those_after_an_id(nursery, autojump_clock):
    stage = await staged(nursery)
    await change_tasks(stage, 60)
    for params, ids, more in [
        ({}, range(11, 61), True),
        ({"after": 5, "limit": 2}, [6, 7], True),
        ({"after": 58}, [59, 60], False),
    ]:
        told = await stage.ask("history", **params)
        assert ([each["id"] for each in told["entries"]], told["more"], told["newest"]) == (
            list(ids),
            more,
            60,
        )


async def test_a_noisy_night_is_folded_and_its_death_is_told(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her("Bea")})
    await stage.delta(remove={"b": "died"})
    await trio.sleep(7300)
    await change_tasks(stage, 80)
    lines = (await stage.ask("history", within=8 * 3600))["text"].splitlines()
    assert lines[0] == "- 2 h ago: Bea died" and "(80 changes since" in lines[1] and len(lines) == 2


async def test_when_the_text_must_be_cut_deaths_and_injuries_stay(nursery, autojump_clock):
    stage = await staged(nursery, {str(n): her(f"Maid number {n}") for n in range(300)})
    await stage.delta(set={"1": {"healthy": "1.0 (max 20.0)"}}, remove={"0": "died"})
    await stage.delta(set={id: {"work_task": f"tlm:{id}"} for id in stage.maids})
    text = (await stage.ask("history", limit=1000))["text"]
    assert len(text) <= 2500 and "number 0 died" in text and "number 1 was badly hurt" in text
    assert "- Not shown, to save space: " in text


async def test_an_entry_is_seen_by_whoever_could_see_her_then(nursery, autojump_clock):
    stage = await staged(nursery)
    steve, alex = (Caller("c", owners=frozenset([each])) for each in (STEVE, ALEX))
    await change_tasks(stage, 1)
    await stage.delta(add={"a": stage.maids["a"] | {"owner": ALEX}})
    await stage.delta(remove={"a": "died"})
    assert (await stage.kinds(steve), await stage.kinds(alex, maid="Ann")) == (["task"], ["died"])
    assert await stage.kinds(Caller("c", servers=frozenset("t"))) == []


async def test_tail_resumes_with_no_gap_and_no_repeat(nursery, autojump_clock):
    stage = await staged(nursery)
    await change_tasks(stage, 2)
    with await stage.ask("tail") as stream:
        await change_tasks(stage, 250)
        seen = await drain(stream)
    await change_tasks(stage, 2)
    await stage.restart(clean=False)
    with await stage.ask("tail", after=seen[-1]["id"]) as stream:
        await change_tasks(stage, 1)
        seen += await drain(stream)
    assert [each["id"] for each in seen] == list(range(3, 256))


async def test_tail_follows_a_revival_and_a_new_binding(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "x": her("Bea")})
    with await stage.ask("tail", maid="Ann") as hers, await stage.ask("tail", chat="c") as chats:
        await stage.ask("bind", chat="c", maid="Bea")
        await stage.delta(remove={"a": "died", "x": "unloaded"})
        await stage.delta(add={"b": her()})
        await change_tasks(stage, 1, "b")
        assert [each["kind"] for each in await drain(hers)] == ["died", "revived", "task"]
        assert [each["kind"] for each in await drain(chats)] == ["left"]


async def test_routine_entries_are_pruned_first_and_a_reader_is_told(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her("Bea")})
    stage.configure(journal_megabytes=0.01)
    await stage.delta(remove={"b": "died"})
    await change_tasks(stage, 100)
    [(size,)] = stage.database.sql("SELECT sum(size) FROM journal")
    assert 8000 < size <= 0.01 * 2**20
    assert await stage.kinds(after=0, kinds=["died"]) == ["died"]
    with await stage.ask("tail", after=0) as stream:
        missed, died, first, *rest = await drain(stream)
    assert (missed["kind"], missed["id"], died["kind"], rest[-1]["id"]) == ("missed", 0, "died", 101)
    assert (await stage.kinds(after=first["id"] - 2))[0] == "missed"
    assert "missed" not in await stage.kinds(after=first["id"] - 1)


async def test_old_entries_go_and_ids_still_only_grow(nursery, autojump_clock):
    stage = await staged(nursery)
    await change_tasks(stage, 3)
    await trio.sleep(100)
    stage.configure(keep_days=0.001)
    await trio.sleep(1)
    await stage.restart()
    await change_tasks(stage, 1)
    assert [each["id"] for each in await stage.entries()] == [4]


async def test_a_pruned_missed_is_told_to_a_reader_of_any_kind(nursery, autojump_clock):
    stage = await staged(nursery, features=["events"])
    await stage.event("hurt", n=2)  # The first event is lost, and may have been a death.
    await trio.sleep(100)
    stage.configure(keep_days=0.001)
    await trio.sleep(1)
    assert await stage.kinds() == []
    assert await stage.kinds(after=0, kinds=["died"]) == ["missed"]
    assert await stage.kinds(after=1, kinds=["died"]) == []


async def test_a_reader_from_after_a_restored_backup_is_told(nursery, autojump_clock):
    stage = await staged(nursery)
    await change_tasks(stage, 1)
    assert await stage.kinds(after=900, kinds=["died"]) == ["missed"]
    with await stage.ask("tail", after=900) as stream:
        seen = await drain(stream)
        await change_tasks(stage, 1)
        assert [(each["kind"], each["id"]) for each in seen + await drain(stream)] == [
            ("missed", 1),
            ("task", 2),
        ]


async def news(stage, chat="c", caller=SOCKET, **params):
    if not await stage.ask("plugins"):
        stage.service.host.load(PluginsConfig(), stage.database)
    blocks = (await stage.ask("turn", caller, chat=chat, message="", **params))["blocks"]
    return [line for block in blocks if block["kind"] == "plugin" for line in block["text"].splitlines()[1:]]


async def test_each_chat_gets_the_news_since_it_was_bound_once(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her("Bea")})
    await change_tasks(stage, 1)
    for chat in "cd":
        await stage.ask("bind", chat=chat, owner="Steve")
    await stage.switch("farm", "Ann")
    await stage.delta(remove={"a": "died", "b": "unloaded"})
    assert await news(stage, maid="Bea") == ["- Bea left (unloaded)"]
    assert await news(stage) == ["- Ann died"] and await news(stage) == await news(stage, maid="Ann") == []
    await stage.restart()
    await trio.sleep(200)
    assert await news(stage) == []
    assert await news(stage, "d") == ["- 3 min ago: Ann died", "- 3 min ago: Bea left (unloaded)"]


async def test_news_is_not_lost_to_a_slow_disk_or_a_crash(nursery, autojump_clock, monkeypatch):
    stage = await staged(nursery)
    await stage.ask("bind", chat="c", maid="a")
    await stage.delta(remove={"a": "died"})
    await trio.sleep(1)
    read = stage.database.read

    async def slow_read(*args, **options):
        await trio.sleep(5)
        return await read(*args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(stage.database, "read", slow_read)
        assert await news(stage) == []
    await stage.restart(clean=False)
    assert await news(stage) == ["- Ann died"]


async def test_more_deaths_than_fit_are_still_counted_and_named(nursery, autojump_clock):
    stage = await staged(nursery, {str(n): her(f"M{n}") for n in range(150)})
    await stage.ask("bind", chat="c", owner="Steve")
    await stage.delta(remove=dict.fromkeys(stage.maids, "died"))
    *lines, rest = await news(stage)
    assert rest.startswith(f"- Not shown, to save space: {150 - len(lines)} died. Those who died: M")


async def test_nothing_is_kept_for_a_chat_that_is_gone(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.ask("bind", chat="c", maid="a")
    for chat in ("c", "passing"):
        await news(stage, chat)
        await news(stage, chat, maid="a")
    await trio.sleep(100)
    assert len(stage.database.sql("SELECT * FROM bookmarks")) == 3
    await stage.ask("unbind", chat="c", maid="a")
    stage.configure(keep_days=0.001)
    await trio.sleep(10)
    assert stage.database.sql("SELECT * FROM bookmarks") == []


async def test_a_turn_about_a_maid_who_has_left_the_chat_hides_none_of_its_news(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.ask("bind", chat="c", owner="Steve")
    await stage.delta(remove={"a": "died"})
    await stage.delta(add={"b": her(owner=ALEX, was="a")})
    await trio.sleep(1)
    assert await news(stage, maid="Ann") + await news(stage) == ["- Ann died", "- Ann was revived"]


async def test_a_turn_follows_a_revival_that_comes_while_it_waits(nursery, autojump_clock, monkeypatch):
    stage = await staged(nursery)
    await stage.ask("bind", chat="c", maid="a")
    await stage.delta(remove={"a": "died"})
    write_backlog = stage.service.journal.flush

    async def eventful_wait(within):
        await stage.delta(add={"b": her(was="a")})
        await stage.delta(remove={"b": "died"})
        await write_backlog(within)

    monkeypatch.setattr(stage.service.journal, "flush", eventful_wait)
    assert await news(stage) == ["- Ann died", "- Ann was revived", "- Ann died"]


async def test_a_turn_about_her_does_not_hide_a_death_that_is_found_to_be_hers_later(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.ask("bind", chat="c", owner="Steve")
    await stage.delta(remove={"a": "died"}, add={"b": her("Bea")})
    assert await news(stage, maid="Bea") == ["- Bea arrived"]
    await stage.delta(add={"b": her("Bea", was="a")})
    assert await news(stage) == ["- Ann died", "- Bea was revived"]
