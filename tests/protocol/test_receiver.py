import copy
import math

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from protocol.codec import decode_from_mod
from protocol.errors import Overdue, ProtocolError
from protocol.receiver import Applied, Gap, Receiver, Synced
from tests.support.rig import CATALOG, maid
from tests.support.strategies import damaged, values


class Peer:
    def __init__(self, synced=True):
        self.receiver, self.now = Receiver(0.0), 0.0
        self.send("hello", mod="m")
        if synced:
            self.send("catalog", **CATALOG)
            assert self.send("snapshot", seq=10, maids={"a": maid()}, last=True) == Synced()

    def send(self, type, **fields):
        return self.feed(msgpack.packb({"type": type, "at": int(self.now * 1000), "tick": 0} | fields))

    def feed(self, data):
        if decoded := decode_from_mod(data):
            return self.receiver.receive(*decoded, self.now)
        return None

    def state(self):
        return {id: dict(each.values) for id, each in self.receiver.maids.items()}


def test_hello_comes_first():
    with pytest.raises(ProtocolError, match="hello"):
        Receiver(0).receive(
            *decode_from_mod(msgpack.packb({"type": "heartbeat", "at": 0, "seq": 0, "tick": 0})), 0
        )


def test_a_snapshot_takes_effect_with_its_catalog_at_the_last_chunk():
    peer = Peer()
    peer.send("catalog", **CATALOG | {"tasks": []})
    peer.send("snapshot", seq=1, maids={"discarded": maid()}, last=False)
    peer.send("catalog", **CATALOG | {"tasks": []})
    peer.send("snapshot", seq=50, maids={"b": maid()}, last=False)
    assert list(peer.state()) == ["a"] and peer.receiver.catalog.tasks
    peer.send("snapshot", seq=51, maids={"c": maid()}, last=True)
    assert list(peer.state()) == ["b", "c"] and not peer.receiver.catalog.tasks


def test_a_delta_adds_then_sets_then_removes():
    peer = Peer()
    changes = {"a": {"hp": None, "items": "x"}, "b": {"hp": "1"}, "c": {"hp": "0"}}
    applied = peer.send(
        "delta", seq=11, add={"b": maid(), "c": maid()}, set=changes, remove={"c": "died", "z": "x"}
    )
    assert peer.state() == {"a": {"items": "x"}, "b": {"hp": "1"}}
    assert [(her.values, why) for her, why in applied.removed.values()] == [({"hp": "0"}, "died")]


@pytest.mark.parametrize(
    ("type", "fields"),
    [
        ("delta", {"seq": 12, "set": {"a": {"hp": "1"}}}),
        ("delta", {"seq": 10, "set": {"a": {"hp": "1"}}}),
        ("delta", {"seq": 11, "add": {"b": maid()}, "set": {"a": {"hp": "1"}, "nobody": {"hp": "1"}}}),
        ("heartbeat", {"seq": 11}),
        ("snapshot", {"seq": 11, "maids": {}, "last": True}),
    ],
)
def test_a_gap_changes_nothing_and_asks_once(type, fields):
    peer = Peer()
    assert isinstance(peer.send(type, **fields), Gap)
    assert peer.send("delta", seq=11, set={"a": {"hp": "2"}}) is None
    assert peer.state() == {"a": {"hp": "20"}} and not peer.receiver.in_step
    assert [peer.receiver.resync_due(now) for now in (0, 5)] == [True, False]


def test_resyncs_are_a_second_apart():
    receiver = Peer().receiver
    receiver.want_resync()
    assert receiver.resync_due(0)
    receiver.want_resync()
    assert [receiver.resync_due(now) for now in (0.9, 1.0)] == [False, True]


@pytest.mark.parametrize(
    ("changes", "kept", "flawed"),
    [
        ({"hp": "长" * 16_385}, {"hp": "长" * 16_384}, {"hp"}),
        ({"hp": "长" * 16_384}, {"hp": "长" * 16_384}, set()),
        ({"hp": 5, "items": "x"}, {"items": "x"}, {"hp"}),
        ({"hp": b"bytes"}, {}, {"hp"}),
        ({"mana": "9"}, {"hp": "20"}, {"mana"}),
        ({"hp": "a\udcffb"}, {"hp": "a\ufffdb"}, {"hp"}),
    ],
)
def test_a_bad_value_is_mended_and_its_key_noted(changes, kept, flawed):
    peer = Peer()
    frame = {"type": "delta", "at": 0, "seq": 11, "tick": 0, "set": {"a": changes}}
    assert isinstance(peer.feed(msgpack.packb(frame, unicode_errors="surrogateescape")), Applied)
    assert peer.state() == {"a": kept} and set(peer.receiver.flaws) == flawed


def test_a_server_has_20000_maids_at_most():
    peer = Peer()
    peer.send("delta", seq=11, add={str(n): maid() for n in range(19_999)})
    assert isinstance(peer.send("delta", seq=12, add={"x": maid()}, remove={"a": "died"}), Applied)
    with pytest.raises(ProtocolError, match="20000 maids"):
        peer.send("delta", seq=13, add={"y": maid()})


def test_a_backlog_shows_as_age_and_ends_the_link():
    peer = Peer()
    for peer.now in range(1, 13):
        peer.send("heartbeat", seq=10, at=peer.now)  # A millisecond on for each second that passes.
        peer.receiver.check_alive(peer.now)
    assert peer.now - peer.receiver.true_at == pytest.approx(12, abs=0.05)
    with pytest.raises(Overdue):
        peer.receiver.check_alive(13.1)


def test_any_frame_stands_in_for_a_heartbeat():
    peer = Peer()
    for peer.now, (type, fields) in enumerate([("result", {"id": "1", "code": "OK"}), ("future", {})], 5):
        peer.send(type, **fields)
        assert peer.receiver.true_at == pytest.approx(peer.now, abs=0.01)


def test_only_a_chunk_buys_a_snapshot_more_time():
    peer = Peer(synced=False)
    peer.now = 9
    peer.send("catalog", **CATALOG)
    peer.send("snapshot", seq=1, maids={}, last=False)
    peer.now = 18
    peer.send("catalog", **CATALOG)
    peer.send("heartbeat", seq=1)
    peer.receiver.check_alive(18.9)
    with pytest.raises(Overdue, match="chunk"):
        peer.receiver.check_alive(19)


@pytest.mark.parametrize("origin", [0, -(10**12), 2**62])
def test_a_deadline_is_a_little_before_the_timeout_whatever_the_origin(origin):
    clock = Receiver(0).clock
    clock.observe(origin, 100.0)
    clock.observe(origin - 5000, 100.5)  # An `at` that falls lowers nothing.
    assert 2800 < clock.deadline(101.0, 2.0) - origin < 3000


FRAMES = [
    {"type": "delta", "at": 1, "seq": 11, "tick": 1, "add": {"b": maid()}, "set": {"a": {"hp": "1"}}}
    | {"remove": {"a": "died"}},
    {"type": "snapshot", "at": 1, "seq": 11, "tick": 1, "maids": {"b": maid()}, "last": True},
    {"type": "catalog", "at": 1} | CATALOG,
    {"type": "result", "at": 1, "id": "1", "code": "OK", "text": "t"},
]


@settings(max_examples=400)
@given(damaged(FRAMES, values | st.binary(max_size=3)), st.booleans())
def test_a_damaged_frame_takes_effect_whole_or_not_at_all(frame, after_catalog):
    peer = Peer()
    if after_catalog:
        peer.send("catalog", **CATALOG)
    before = copy.deepcopy(peer.receiver.maids)
    try:
        outcome = peer.feed(msgpack.packb(frame))
    except ProtocolError:
        outcome = None
    assert isinstance(outcome, Applied | Synced) or peer.receiver.maids == before
    for state in peer.state().values():
        assert state.keys() <= {"hp", "items"} and all(type(value) is str for value in state.values())


def test_no_frame_makes_the_state_younger_before_a_snapshot_is_whole():
    peer = Peer(synced=False)
    peer.send("heartbeat", seq=0)
    assert peer.receiver.true_at == -math.inf
    peer = Peer()
    peer.send("catalog", **CATALOG)
    peer.now = 2.0
    peer.send("heartbeat", seq=10)
    assert peer.receiver.true_at == 0.0


def test_the_first_snapshot_is_waited_for_and_a_gap_names_its_numbers():
    receiver = Peer(synced=False).receiver
    receiver.check_alive(9.9)
    with pytest.raises(Overdue, match=r"^no snapshot chunk came for 10 s$"):
        receiver.check_alive(10.0)
    assert Peer().send("delta", seq=12) == Gap("delta has seq 12, but 11 was due")


def test_a_delta_may_fill_the_server_with_maids_but_not_overfill_it(monkeypatch):
    monkeypatch.setattr("protocol.receiver.MAX_MAIDS", 2)
    peer = Peer()
    peer.send("delta", seq=11, add={"a": maid("Renamed"), "b": maid()})
    peer.send("delta", seq=12, add={"c": maid()}, remove={"a": "died"})
    with pytest.raises(ProtocolError, match=r"^delta.add makes more than 2 maids$"):
        peer.send("delta", seq=13, add={"d": maid()}, remove={"never seen": "died"})
    assert list(peer.state()) == ["b", "c"]
