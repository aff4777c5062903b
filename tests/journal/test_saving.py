"""What the store holds of maids and events after a failure, a restart or a long time."""

import pytest
import trio

from bridge.game.mirror import departed
from bridge.journal import backlog
from tests.support.rig import ALEX, unix_time
from tests.support.stage import her, staged


def saved(stage):
    return dict(stage.database.sql("SELECT uuid, reason FROM maids"))


async def test_a_departure_that_could_not_be_saved_is_tried_again(nursery, autojump_clock):
    stage = await staged(nursery, features=["events"])
    await stage.service.save()
    stage.database.broken = True
    await stage.delta(remove={"a": "died"})  # No entry carries her record, while we wait for the event.
    await trio.sleep(1)
    stage.database.broken = False
    await trio.sleep(3)
    assert saved(stage) == {"a": "died"}


async def test_a_departed_maids_age_and_time_of_leaving_outlast_a_restart(nursery, autojump_clock):
    stage = await staged(nursery)
    await trio.sleep(0.4)
    await stage.delta(remove={"a": "unloaded"})
    left_at = unix_time()
    await stage.restart()
    row = await stage.ask("maid", maid="a")
    assert row["left_at"] == pytest.approx(left_at, abs=0.05)
    assert row["age"] == pytest.approx(unix_time() - left_at, abs=0.05)


async def test_a_maid_who_left_while_the_daemon_was_stopped_has_no_known_cause(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.stop()
    stage.maids = {}
    await stage.start()
    assert [(each["kind"], each["data"]) for each in await stage.entries()] == [
        ("left", {"reason": "unloaded", "seen": False})
    ]


async def test_an_event_that_is_on_disk_is_acknowledged_again(nursery, autojump_clock):
    stage = await staged(nursery, features=["events"])
    await stage.event("hurt")
    stage.acked = 0
    await stage.event("hurt", n=1)
    assert stage.acked == 1 and await stage.kinds() == ["hurt"]


async def test_entries_that_overflow_are_no_event_of_any_run(nursery, autojump_clock, monkeypatch):
    monkeypatch.setattr(backlog, "ROUTINE_BYTES", 1)
    stage = await staged(nursery, {"b": her("Bea"), "c": her("Cat")})
    await stage.delta(remove=dict.fromkeys("bc", "unloaded"))
    await trio.sleep(1)
    assert await stage.kinds() == ["left", "missed"]
    assert stage.database.sql("SELECT * FROM event_runs") == []


async def test_of_a_removed_server_only_the_bound_maids_never_expire(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her("Bea", ALEX)})
    await stage.ask("bind", chat="c", owner="Steve")
    await stage.service.save()
    await stage.rig.servers.apply({})
    await trio.sleep(10)
    stage.configure(keep_days=0.0001)
    await trio.sleep(1)
    assert list(saved(stage)) == ["a"]


async def test_even_bound_maids_are_forgotten_beyond_a_limit(nursery, autojump_clock, monkeypatch):
    monkeypatch.setattr(departed, "MAX_DEPARTED", 1)
    monkeypatch.setattr(departed, "MAX_BOUND_DEPARTED", 2)
    stage = await staged(nursery, {id: her(id) for id in "abc"})
    await stage.ask("bind", chat="c", owner="Steve")
    await stage.delta(remove=dict.fromkeys("abc", "unloaded"))
    await stage.service.save()
    assert [each["id"] for each in await stage.ask("maids")] == sorted(saved(stage)) == ["b", "c"]


async def test_a_departed_maid_expires_and_a_present_one_does_not(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her("Bea")})
    await stage.delta(remove={"b": "unloaded"})
    await trio.sleep(10)
    await stage.service.save()
    stage.configure(keep_days=0.0001)
    await trio.sleep(1)
    assert [each["id"] for each in await stage.ask("maids")] == list(saved(stage)) == ["a"]


async def test_a_repeat_is_not_acknowledged_before_the_first_is_on_disk(nursery, autojump_clock):
    stage = await staged(nursery, features=["events"])
    stage.database.broken = True
    await stage.event("hurt")
    await stage.event("hurt", n=1)
    assert stage.acked == 0


async def test_a_link_that_was_told_as_down_is_told_as_back_after_a_restart(nursery, autojump_clock):
    stage = await staged(nursery)
    stage.rig.up = False
    stage.mod.end.drop()
    await trio.sleep(29)
    assert await stage.entries() == []
    await trio.sleep(3)
    await stage.restart(clean=False)
    await trio.sleep(1)
    await stage.restart(clean=False)
    assert [each["data"] for each in await stage.entries()] == [
        {"state": "connecting", "down": True},
        {"state": "live", "down": False},
    ]


async def test_a_missed_stands_for_the_events_before_the_one_that_showed_it(nursery, autojump_clock):
    """A crash may come between the two, and that event must then still be taken."""
    stage = await staged(nursery, features=["events"])
    await stage.event("tea", n=3)
    assert stage.database.sql("SELECT kind, run, n FROM journal") == [
        ("missed", "run-1", 2),
        ("tea", "run-1", 3),
    ]


async def test_a_maid_is_saved_before_a_binding_to_her_is_confirmed(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her("Bea")})
    assert saved(stage) == {}
    await stage.ask("bind", chat="c", maid="Ann")
    assert saved(stage) == {"a": "unseen"}
    await stage.ask("bind", chat="c", owner="Alex")
    assert stage.database.sql("SELECT kind, target FROM bindings ORDER BY kind") == [
        ("maid", "a"),
        ("owner", ALEX),
    ]


async def test_many_departures_are_saved_in_one_round(nursery, autojump_clock, monkeypatch):
    monkeypatch.setattr("bridge.journal.saver.SLICE", 1)
    stage = await staged(nursery, {id: her(id) for id in "abc"}, ["events"])
    await stage.delta(remove=dict.fromkeys("abc", "died"))
    await trio.sleep(0.3)
    assert saved(stage) == dict.fromkeys("abc", "died")


async def test_a_wrong_date_is_not_believed_because_a_maid_was_saved_under_it(nursery, autojump_clock):
    ahead = 0
    stage = await staged(nursery, {"a": her(), "b": her("Bea")}, now=lambda: unix_time() + ahead)
    await stage.delta(remove={"a": "unloaded"})
    await stage.stop()
    ahead = 40 * 86400
    await stage.start()
    await stage.restart()
    await trio.sleep(1)
    assert sorted(saved(stage)) == ["a", "b"] and await stage.kinds() == ["left"]


async def test_every_present_maid_is_saved_however_many_slices_they_take(
    nursery, autojump_clock, monkeypatch
):
    monkeypatch.setattr("bridge.journal.writer.SLICE", 2)
    stage = await staged(nursery, {id: her(id) for id in "abcde"})
    await stage.service.save()
    assert sorted(saved(stage)) == list("abcde")


async def test_a_life_expires_unless_it_is_her_first_or_is_bound(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her("Bea")})
    await stage.delta(remove={"a": "died", "b": "died"}, add={"a2": her(was="a"), "b2": her("Bea", was="b")})
    await stage.ask("bind", chat="c", maid="a2")
    await stage.delta(
        remove={"a2": "died", "b2": "died"}, add={"a3": her(was="a2"), "b3": her("Bea", was="b2")}
    )
    await trio.sleep(10)
    stage.configure(keep_days=0.0001)
    await trio.sleep(1)
    assert stage.database.sql("SELECT old, new FROM revivals ORDER BY old") == [
        ("a", "a2"),
        ("a2", "a3"),
        ("b", "b3"),
    ]


async def test_an_add_ons_event_is_taken_when_routine_entries_have_no_room(
    nursery, autojump_clock, monkeypatch
):
    monkeypatch.setattr(backlog, "ROUTINE_BYTES", 0)
    stage = await staged(nursery, features=["events"])
    await stage.event("tea")
    assert stage.acked == 1 and await stage.kinds() == ["tea"]
