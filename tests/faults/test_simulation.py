"""A few seeds, and the proof that the referee catches a broken daemon. scripts/faults runs many."""

import pytest
from attrs import evolve

from bridge.access.bindings import Binding
from bridge.access.chats import Chats
from bridge.access.rights import Rights
from bridge.base.when import When
from bridge.chat.voice import Voice
from bridge.game.link.link import Link
from bridge.game.link.maidbridge.poller import Poller
from bridge.game.link.native import NativeSession
from bridge.game.link.session import Outcome
from bridge.game.mirror import revival
from bridge.game.mirror.lineage import Lineage
from bridge.journal import digest, history, totals
from bridge.journal import server_table as servers
from bridge.journal.entries import Selection
from bridge.journal.history import History
from bridge.journal.news import News
from bridge.maids.tools.commands import Commands
from bridge.orders import runner
from bridge.orders.book import Book
from bridge.orders.runner import Runner
from protocol.modclock import ModClock
from protocol.receiver import Receiver
from tests.faults.simulation import mode_of, plot_of, report, simulate


@pytest.mark.parametrize("seed", [*range(12), 1354])
def test_the_promises_hold(seed):
    referee = simulate(seed).referee
    assert not referee.violations, report(seed, referee)


def test_a_seed_decides_everything():
    def history(seed):
        return simulate(seed).referee.history

    assert history(7) == history(7) != history(4) == history(4)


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


def forget_which_events_are_written(patch):
    patch(servers, "write_run", lambda *args: None)


def acknowledge_before_writing(patch):
    publish = NativeSession._publish

    def hasty(self, event):
        self.acknowledge(event.run or self.event_run(), event.n)
        publish(self, event)

    patch(NativeSession, "_publish", hasty)


def prune_silently(patch):
    patch(History, "lost_before", lambda *args: None)


def ignore_a_clients_owners(patch):
    matches = Selection.matches
    patch(Selection, "matches", lambda self, row: matches(evolve(self, visible_owners=None), row))


def send_answers_as_plain_speech(patch):
    send = Commands.send

    def plain(self, asker, her, tool, args, timeout):
        return send(self, asker, her, tool, {key: args[key] for key in args if key != "reply_to"}, timeout)

    patch(Commands, "send", plain)
    patch(Voice, "claim", lambda self, entry: None)


def show_lines_to_every_client(patch):
    matches = Selection.matches
    patch(Selection, "matches", lambda self, row: matches(evolve(self, gets_talk=lambda row: True), row))
    patch(history, "gets_talk", lambda *args, **more: True)


def share_every_place(patch):
    patch(Rights, "sees_places", lambda *args: True)


def never_move_a_voice(patch):
    voice_of, first = Chats.voice_of, {}

    def stuck(self, server, id, owner):
        first[id] = first.get(id) or voice_of(self, server, id, owner)
        return first[id]

    patch(Chats, "voice_of", stuck)


def start_news_afresh(patch):
    load = News.load

    async def afresh(self):
        await load(self)
        for binding in self._bindings.with_prefix(""):
            self.start_chat(binding.chat)

    patch(News, "load", afresh)


def ignore_was(patch):
    patch(revival, "claimed_by", lambda maid: [])


def ignore_a_new_owner(patch):
    patch(Binding, "under", lambda self, owner: self)


def part_her_lives_in_a_restored_world(patch):
    patch(Lineage, "last_sure", lambda self, uuid: uuid)


def take_a_namesake_for_her(patch):
    by_was = revival.Revivals.by_was

    def by_name_alone(self, uuid, maid):
        dead = (id for id, gone in self._departures.records.items() if gone.maid.name == maid.name)
        return by_was(self, uuid, evolve(maid, was=next(dead, maid.was), earlier=()))

    patch(revival.Revivals, "by_was", by_name_alone)


def tell_every_step(patch):
    patch(digest, "_without_round_trips", list)


def keep_only_the_last_count_of_an_hour(patch):
    patch(totals, "_ADD", totals._ADD.replace("count + :count *", ":count *"))


def count_in_a_later_transaction(patch):
    add, waiting = totals.add, []

    def late(db, events):
        earlier, waiting[:] = waiting[:], events
        return add(db, earlier)

    patch(totals, "add", late)


def send_an_order_again_if_its_outcome_is_unknown(patch):
    patch(runner, "_NEVER_SENT", (*runner._NEVER_SENT, "UNKNOWN"))


def store_an_order_as_never_sent(patch):
    index = Book.index_the_stored

    def forgetful(self):
        for order in self:
            if order.is_sent:
                self._orders[str(order.id)] = evolve(order, is_sent=False, due_since=order.made)
        index(self)

    patch(Book, "index_the_stored", forgetful)


def shorten_delays(patch):
    patch(When, "next_time", lambda self, now: now + self.seconds / 2 if self.seconds else None)


def cancel_nothing(patch):
    swap = Book._swap
    patch(Book, "_swap", lambda self, gone, new: swap(self, (), new))


def keep_orders_under_a_new_owner(patch):
    why = Runner._why_it_ends

    def lenient(self, order):
        return None if (ending := why(self, order)) and ending.reason == "new_owner" else ending

    patch(Runner, "_why_it_ends", lenient)


def drop_an_order_that_was_sent_before_a_crash(patch):
    async def silently(self, order):
        self._book.remove(order)

    patch(Runner, "_in_the_journal", silently)


def forget_an_order_that_was_put_off(patch):
    patch(Runner, "_put_off", lambda self, key: None)


def call_every_order_done(patch):
    as_entry = runner._as_entry
    patch(runner, "_as_entry", lambda order, ending: as_entry(order, ending) | {"code": "OK"})


PLOT_NEEDED = {part_her_lives_in_a_restored_world: "restores", take_a_namesake_for_her: "twins"}


@pytest.mark.parametrize(
    ("promise", "sabotage"),
    [
        (1, ignore_backlogs),
        (2, never_ask_for_a_snapshot),
        (3, call_a_timeout_expired),
        (4, give_long_deadlines),
        (5, skip_the_read_back),
        (6, leave_links_running),
        (7, forget_which_events_are_written),
        (7, acknowledge_before_writing),
        (8, prune_silently),
        (9, ignore_a_clients_owners),
        (9, share_every_place),
        (10, send_answers_as_plain_speech),
        (11, show_lines_to_every_client),
        (11, never_move_a_voice),
        (11, ignore_a_new_owner),
        (12, start_news_afresh),
        (13, ignore_was),
        (13, part_her_lives_in_a_restored_world),
        (13, take_a_namesake_for_her),
        (14, tell_every_step),
        (15, keep_only_the_last_count_of_an_hour),
        (15, count_in_a_later_transaction),
        (16, send_an_order_again_if_its_outcome_is_unknown),
        (16, store_an_order_as_never_sent),
        (17, shorten_delays),
        (18, cancel_nothing),
        (19, keep_orders_under_a_new_owner),
        (20, drop_an_order_that_was_sent_before_a_crash),
        (20, forget_an_order_that_was_put_off),
        (20, call_every_order_done),
    ],
)
def test_the_referee_catches(promise, sabotage, monkeypatch):
    sabotage(monkeypatch.setattr)
    seeds = (seed for seed in range(200) if (mode_of(seed) == "maidbridge") == (promise == 5))
    if plot := PLOT_NEEDED.get(sabotage):
        seeds = (seed for seed in seeds if plot_of(seed) == plot)
    assert any(promise in simulate(seed).referee.violations for seed in seeds)
