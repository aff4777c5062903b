"""What the store holds of maids and events after a failure, a restart or a long time."""

import pytest
import trio

from bridge.journal import backlog
from bridge.mirror import departed
from tests.support.rig import ALEX, unix_time
from tests.support.stage import her, staged


def saved(stage):
    return dict(stage.database.sql("SELECT uuid, reason FROM maids"))


async def test_a_departure_that_could_not_be_saved_is_tried_again(nursery, autojump_clock):
    stage = await staged(nursery, features=["events"])
    await stage.service.save()
    stage.database.broken = True
    await stage.delta(remove={"a": "died"})  # No entry carries her record: this mod tells of deaths itself.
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
    stage = await staged(nursery)
    await stage.delta(add={"b": her("Bea"), "c": her("Cat")})
    await trio.sleep(1)
    assert await stage.kinds() == ["arrived", "missed"]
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
