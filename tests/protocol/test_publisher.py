from hypothesis import given, settings
from hypothesis import strategies as st

from protocol.codec import decode_from_mod, encode
from protocol.codes import Code
from protocol.commands import CommandQueue
from protocol.limits import MAX_COMMANDS
from protocol.messages import Catalog, Category, Command, Hello, Item, Maid, Result, Snapshot
from protocol.publisher import Publisher
from protocol.receiver import Gap, Receiver
from protocol.shapes import parse_catalog
from tests.support.rig import CATALOG

ids = st.sampled_from("abcd")
maids = st.builds(
    Maid,
    st.sampled_from(["Ann", "灵梦"]),
    st.sampled_from([None, "p"]),
    st.dictionaries(st.sampled_from(["hp", "items"]), st.sampled_from(["", "1", "2"])),
    st.sampled_from([None, "Steve"]),
    st.sampled_from([None, "z"]),
    st.sampled_from([(), ("z", "y")]),
    st.sampled_from([(), ("Reimu",)]),
)
steps = st.one_of(
    st.tuples(st.just("update"), ids, maids),
    st.tuples(st.just("remove"), ids, st.just("died")),
    st.tuples(st.sampled_from(["flush", "flush", "skip", "resync"])),
)


@settings(max_examples=400)
@given(st.lists(steps, max_size=40))
def test_any_history_gives_equal_state_or_a_reported_gap(history):
    publisher, receiver, truth = Publisher(parse_catalog(CATALOG), chunk_bytes=60), Receiver(0), {}
    skipped = False

    def deliver(messages):
        return [receiver.receive(*decode_from_mod(encode(message, 0)), 0) for message in messages]

    deliver([Hello("m")])
    for name, *args in [*history, ("flush",)]:
        if name != "flush":
            getattr(publisher, name)(*args)
            skipped |= name == "skip"
            if name == "update":
                truth[args[0]] = args[1]
            elif name == "remove":
                truth.pop(args[0], None)
            continue
        outcomes = deliver([*publisher.flush(0), publisher.heartbeat(0)])
        if any(isinstance(outcome, Gap) for outcome in outcomes):
            assert skipped and not receiver.in_step
            publisher.resync()
            deliver(publisher.flush(0))
        assert receiver.in_step and receiver.maids == truth
        skipped = False


def test_what_would_not_fit_a_message_goes_as_a_snapshot_that_does():
    items = tuple(Item(str(n), "L") for n in range(300))
    publisher = Publisher(Catalog((Category("c", "", False, items),)))
    publisher.flush(0)
    for id in "ab":
        publisher.update(id, Maid(id, None, {item.key: "x" * 20_000 for item in items}))
    catalog, *chunks = publisher.flush(1)
    assert isinstance(catalog, Catalog) and [type(chunk) for chunk in chunks] == [Snapshot, Snapshot]
    assert all(decode_from_mod(encode(chunk, 0)) for chunk in chunks)


def test_a_command_never_starts_after_its_deadline():
    queue, now = CommandQueue(), [0]

    def perform(command):
        now[0] += 10
        return Result(command.id, Code.OK) if command.tool == "good" else 1 / 0

    for tool, deadline in [("good", 5), ("good", 5), ("bad", 50)]:
        queue.put(Command("1", "a", tool, {}, deadline))
    assert [result.code for result in queue.run(lambda: now[0], perform)] == ["OK", "EXPIRED", "UNKNOWN"]


def test_a_change_that_is_still_pending_does_not_undo_a_newer_whole_record():
    publisher = Publisher(parse_catalog(CATALOG))
    publisher.update("a", Maid("Ann", None, {"hp": "20"}))
    publisher.flush(0)
    publisher.update("a", Maid("Ann", None, {"hp": "10"}))
    publisher.update("a", renamed := Maid("Bea", None, {"hp": "5"}))
    [delta] = publisher.flush(1)
    assert (delta.add, delta.set) == ({"a": renamed}, {})


def test_a_command_past_the_queues_limit_is_rejected():
    queue = CommandQueue()
    *taken, refused = (queue.put(Command(str(n), "a", "tool", {}, 0)) for n in range(MAX_COMMANDS + 1))
    assert not any(taken) and (refused.id, refused.code) == (str(MAX_COMMANDS), Code.REJECTED)
