"""A few seeds, and the proof that the referee catches a broken daemon. scripts/faults runs many."""

import pytest

from bridge.link.link import Link
from bridge.link.maidbridge.poller import Poller
from bridge.link.native import NativeSession
from bridge.link.session import Outcome
from protocol.modclock import ModClock
from protocol.receiver import Receiver
from tests.faults.simulation import report, simulate


@pytest.mark.parametrize("seed", range(12))
def test_the_promises_hold(seed):
    referee = simulate(seed)
    assert not referee.violations, report(seed, referee)


def test_a_seed_decides_everything():
    assert simulate(3).history == simulate(3).history != simulate(7).history


def ignore_backlogs(patch):
    patch(ModClock, "lag", lambda self, at, now: 0.0)


def never_ask_for_a_snapshot(patch):
    patch(Receiver, "resync_due", lambda self, now: False)


def call_a_timeout_expired(patch):
    command = NativeSession.command

    async def confident(*args):
        outcome = await command(*args)
        return Outcome("EXPIRED") if outcome.code == "UNKNOWN" else outcome

    patch(NativeSession, "command", confident)


def give_long_deadlines(patch):
    deadline = ModClock.deadline
    patch(ModClock, "deadline", lambda self, now, timeout: deadline(self, now, timeout + 60))


def skip_the_read_back(patch):
    async def nothing(*args):
        pass

    patch(Poller, "read_back", nothing)


def leave_links_running(patch):
    patch(Link, "stop", Link._release)


@pytest.mark.parametrize(
    ("promise", "sabotage"),
    [
        (1, ignore_backlogs),
        (2, never_ask_for_a_snapshot),
        (3, call_a_timeout_expired),
        (4, give_long_deadlines),
        (5, skip_the_read_back),
        (6, leave_links_running),
    ],
)
def test_the_referee_catches(promise, sabotage, monkeypatch):
    sabotage(monkeypatch.setattr)
    seeds = (seed for seed in range(200) if (seed % 4 == 3) == (promise == 5))
    assert any(promise in simulate(seed).violations for seed in seeds)
