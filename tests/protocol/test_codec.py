from contextlib import suppress

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.sim.content import CATALOG as FULL_CATALOG
from protocol.codec import decode_from_daemon, decode_from_mod, encode
from protocol.codes import Code
from protocol.errors import ProtocolError
from protocol.messages import Command, Delta, Heartbeat, Hello, Maid, Other, Result, Resync, Snapshot
from tests.support.rig import CATALOG


def decode(type, **fields):
    return decode_from_mod(msgpack.packb({"type": type, "at": 0} | fields))[0]


@pytest.mark.parametrize(
    "message",
    [
        Hello("mod 1.0"),
        FULL_CATALOG,
        Snapshot(1, 2, {"a": Maid("灵梦", None, {"hp": "20"})}, True),
        Delta(2, 3, {"b": Maid("B", "p", {})}, {"a": {"hp": None}}, {"c": "died"}),
        Heartbeat(2, 3),
        Result("7", Code.OK, "text"),
    ],
)
def test_a_mods_messages_survive_the_wire(message):
    assert decode_from_mod(encode(message, -5)) == (message, -5)


@pytest.mark.parametrize("message", [Resync(), Command("1", "a", "switch_sit", {"sit": True}, 99)])
def test_a_daemons_messages_survive_the_wire(message):
    assert decode_from_daemon(encode(message)) == message


def test_what_a_later_version_adds_is_ignored():
    assert decode("weather") == Other()
    assert decode("hello", mod="m", colour=[1]) == Hello("m")
    assert decode("result", id="1", code="SHRUG").code == Code.UNKNOWN
    assert decode("catalog", **CATALOG | {"tools": [{"name": "switch_work_task"}]}).tools == ()


def category(count, id="c"):
    items = [{"key": f"k{n}", "label": "L"} for n in range(count)]
    return {"id": id, "summary": "", "prompt": False, "items": items}


def tool(name="t", **parameters):
    return {"name": name, "summary": "", "parameters": parameters}


@pytest.mark.parametrize(
    ("type", "fields", "named"),
    [
        ("hello", {}, "hello.mod must be a string"),
        ("hello", {"mod": "m", "at": 1.5}, "hello.at must be an integer"),
        ("heartbeat", {"seq": True, "tick": 0}, "heartbeat.seq"),
        ("delta", {"seq": 1, "tick": 0, "set": []}, "delta.set must be a map"),
        ("delta", {"seq": 1, "tick": 0, "remove": {"a": 1}}, r"delta.remove\[a\]"),
        ("delta", {"seq": 1, "tick": 0, "add": {"a": {"name": 1}}}, r"delta.add\[a\].name"),
        ("snapshot", {"seq": 1, "tick": 0, "maids": {b"a": {}}, "last": True}, "key that is not a string"),
        ("hello", {"mod": "m", "x": {1: 2}}, "key that is not a string"),
        ("hello", {"mod": "m", "x": msgpack.ExtType(1, b"")}, "ext type"),
        ("hello", {"mod": "m", "x": msgpack.Timestamp(1)}, "ext type"),
        ("hello", {"mod": "m", "x": [0] * 20_001}, "20000 entries"),
        ("hello", {"mod": "m", "x": dict.fromkeys(map(str, range(20_001)))}, "20000 entries"),
        ("catalog", CATALOG | {"categories": [category(513)]}, "512 items"),
        ("catalog", CATALOG | {"categories": [category(1), category(1, "d")]}, "'k0' twice"),
        ("catalog", CATALOG | {"tasks": [{"id": str(n)} for n in range(1025)]}, "1024 tasks"),
        ("catalog", CATALOG | {"tools": [tool(str(n)) for n in range(129)]}, "128 tools"),
        ("catalog", CATALOG | {"tools": [tool(x=float("nan"))]}, r"tools\[0\].parameters"),
    ],
)
def test_a_bad_frame_names_its_field(type, fields, named):
    with pytest.raises(ProtocolError, match=named) as caught:
        decode(type, **fields)
    assert caught.value.code == 1008


@pytest.mark.parametrize("data", ["text", b"", b"\xc1", b"\x01", b"\x80\x00", b"\x91" * 5000 + b"\x01"])
def test_what_is_no_msgpack_map_is_refused(data):
    with pytest.raises(ProtocolError, match=r"^frame"):
        decode_from_mod(data)


def test_size_is_1009():
    with pytest.raises(ProtocolError) as caught:
        decode("hello", mod="x" * 4 * 1024 * 1024)
    assert caught.value.code == 1009


@settings(max_examples=300)
@given(st.data())
def test_damaged_bytes_give_a_message_or_a_protocol_error(data):
    frame = bytearray(
        encode(data.draw(st.sampled_from([FULL_CATALOG, Command("1", "a", "t", {"x": [1]}, 9)])), 1)
    )
    for _ in range(data.draw(st.integers(1, 4))):
        frame[data.draw(st.integers(0, len(frame) - 1))] = data.draw(st.integers(0, 255))
    with suppress(ProtocolError):
        if (decoded := decode_from_mod(bytes(frame))) and decoded[0] != Other():
            assert decode_from_mod(encode(*decoded)) == decoded
    with suppress(ProtocolError):
        if command := decode_from_daemon(bytes(frame)):
            assert decode_from_daemon(encode(command)) == command
