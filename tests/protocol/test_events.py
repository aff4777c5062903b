import msgpack
import pytest

from protocol.codec import decode_from_daemon, decode_from_mod, encode, pack
from protocol.errors import ProtocolError
from protocol.events import EventLog
from protocol.limits import MAX_KEPT_EVENTS
from protocol.messages import Ack, Event, Hello, Maid, MalformedEvent, Other, Snapshot
from protocol.receiver import Receiver
from protocol.shapes import parse_event_data
from tests.protocol.test_codec import decode
from tests.protocol.test_receiver import Peer

DEATH = {"n": 3, "happened": -9, "kind": "died", "maid": "a", "name": "灵梦", "owner": None, "data": {}}


@pytest.mark.parametrize(
    "message",
    [
        Hello("m", ("events", "speech"), "r1"),
        Snapshot(1, 2, {"b": Maid("灵梦", "p", {}, "Steve", "a", ("a", "z"), ("Reimu",))}, True),
        Event(7, 1, 5, "hurt", "b", "灵梦", "p", {}, "a", ("a", "z"), ("Reimu",)),
        Event(7, 1, 5, "died", "a", "灵梦", "p", {"cause": "lava", "position": [1, 2.5, -3]}),
        Event(7, 2, 5, "teahouse:served", "a", "", None, {"cups": [{"hot": True}]}),
    ],
)
def test_what_events_and_revivals_need_survives_the_wire(message):
    assert decode_from_mod(encode(message, 7)) == (message, 7)


def test_an_ack_on_the_wire():
    assert msgpack.unpackb(encode(Ack(4))) == {"type": "ack", "n": 4}
    assert decode_from_daemon(encode(Ack(4))) == Ack(4)


def test_a_maid_without_the_optional_fields_is_packed_as_format_1_holds_her():
    assert msgpack.unpackb(pack(Maid("A", None, {}))) == {"name": "A", "owner": None, "values": {}}


@pytest.mark.parametrize("other", [1, True, {"events": True}, [1, []], b"x", "x" * 300, ""])
def test_an_older_mod_may_use_the_same_names_for_something_else(other):
    assert decode("hello", mod="m", features=other, run=other) == Hello("m")
    her = {"name": "A", "values": {}, "owner_name": other, "was": other, "earlier": other, "aliases": other}
    assert decode("delta", seq=1, tick=1, add={"a": her}).add == {"a": Maid("A", None, {})}


def test_only_the_first_good_aliases_and_earlier_ids_count():
    many = [7, "x" * 257, *map(str, range(30))]
    event = decode("event", **DEATH, earlier=many, aliases=many)
    assert (event.earlier, event.aliases) == (tuple(many[2:18]), tuple(many[2:10]))


@pytest.mark.parametrize("n", [None, 0, -1, True, "1", 1.0, 2**63])
def test_an_event_without_a_usable_number_is_an_unknown_frame(n):
    assert decode("event", **DEATH | {"n": n}) == Other()


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"kind": 1}, "event.kind"),
        ({"maid": None}, "event.maid"),
        ({"name": None}, "event.name"),
        ({"owner": 5}, "event.owner"),
        ({"happened": "now"}, "event.happened"),
        ({"data": [1]}, "event.data must be a map"),
        ({"data": {"x": float("inf")}}, "JSON cannot"),
        ({"data": {"x": "x" * 17_000}}, "16384 bytes"),
        ({"data": {"x": {1: 2}}}, "not a string"),
        ({"data": {"x": msgpack.ExtType(1, b"x")}}, "ext type"),
        ({"data": {"x": [0] * 20_001}}, "20000 entries"),
        ({"kind": "chat"}, "event.data.text"),
    ],
)
def test_a_malformed_event_keeps_its_number(fields, named):
    event = decode("event", **DEATH | fields)
    assert (type(event), event.n) == (MalformedEvent, 3) and named in event.why


def test_a_bad_detail_costs_only_itself():
    data = {"cause": "lava", "by": None, "position": [1, "2", 3], "more": 1}
    assert decode("event", **DEATH | {"data": data}).data == {"cause": "lava", "more": 1}


def test_events_pass_while_out_of_step():
    receiver, event = Receiver(0), decode("event", **DEATH)
    for message in [Hello("m", ("events",), "r1"), event, MalformedEvent(4, "")]:
        assert receiver.receive(message, 0, 0) is None
    assert (receiver.in_step, receiver.features, receiver.run) == (False, {"events"}, "r1")


def test_the_mod_sends_again_the_newest_4096_without_an_ack():
    log = EventLog("r1")
    for happened in range(5000):
        log.record(happened, "hurt", "a", "A", None, {})
    assert [event.n for event in log.after(0, 9000)] == list(range(905, 5001))
    log.acknowledge(4998)
    assert [(e.n, e.happened, e.at) for e in log.after(0, 9000)] == [(4999, 4998, 9000), (5000, 4999, 9000)]
    assert [event.n for event in log.after(4999, 9000)] == [5000] and log.after(5000, 9000) == []


def test_an_event_does_not_make_the_state_fresher():
    peer = Peer()
    peer.now = 2.0
    peer.send("event", **DEATH)
    peer.send("event", n=4)
    assert peer.receiver.true_at == 0


def gather(log, maid, items, owner="steve"):
    log.record(5, "gathered", maid, "Reimu", owner, {"items": items})


def test_counts_never_push_a_death_out():
    log = EventLog("r")
    for _ in range(MAX_KEPT_EVENTS):
        log.record(1, "died", "m", "Reimu", None, {})
    for number in range(5000):
        gather(log, str(number % 300), {"minecraft:wheat": 1})
        log.number_tallies()
    saved = log.to_save()
    assert [each.n for each in saved] == list(range(1, MAX_KEPT_EVENTS + 302))
    assert sum(each.data["items"]["minecraft:wheat"] for each in saved[MAX_KEPT_EVENTS:]) == 5000


def test_a_tally_is_for_one_owner_and_is_parted_to_fit():
    log = EventLog("r")
    gather(log, "m", {f"{number:0256}": 1 for number in range(100)})
    gather(log, "m", {"minecraft:wheat": 2}, "alex")
    log.number_tallies()
    sent = [decode_from_mod(encode(each, 5))[0] for each in log.after(0, 5)]
    sizes = [(each.owner, len(each.data["items"])) for each in sent]
    assert sizes == [("steve", 48), ("steve", 48), ("steve", 4), ("alex", 1)]


def test_a_bad_count_costs_only_itself():
    items = {"a": 1, "b": 0, "c": -1, "d": 1.5, "e": True, "f": 2**31, "": 1, "g" * 257: 1, "h": "1"}
    assert parse_event_data("gathered", {"items": items}) == {"items": {"a": 1}}
    assert parse_event_data("tool_broke", {"item": 7, "item_name": "Bow"}) == {"item_name": "Bow"}
    with pytest.raises(ProtocolError, match="items must be a map"):
        parse_event_data("gathered", {"items": []})
