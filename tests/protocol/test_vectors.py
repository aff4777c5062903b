"""The frames in tests/vectors, which the mod's VectorsTest.java reads too."""

import json
from pathlib import Path

import msgpack
import pytest

from protocol.codec import decode_from_daemon, decode_from_mod, encode
from protocol.errors import ProtocolError


def each_vector(pattern):
    files = sorted((Path(__file__).parents[1] / "vectors").glob(f"{pattern}.json"))
    vectors = [vector for file in files for vector in json.loads(file.read_text(encoding="utf-8"))]
    assert vectors
    return pytest.mark.parametrize("vector", vectors, ids=lambda vector: vector["name"])


@each_vector("*from-mod")
def test_the_daemon_loses_nothing_of_what_the_mod_writes(vector):
    message, at = decode_from_mod(bytes.fromhex(vector["hex"]))
    assert msgpack.unpackb(encode(message, at)) == vector["frame"]


@each_vector("from-daemon")
def test_the_daemon_writes_what_the_mod_reads(vector):
    data = bytes.fromhex(vector["hex"])
    assert msgpack.unpackb(data) == vector["frame"]
    message = decode_from_daemon(data)
    if "later version" in vector["name"]:
        assert (message is None) == (vector["frame"]["type"] == "later")
    else:
        assert encode(message) == data


@each_vector("refused-from-daemon")
def test_a_mod_refuses_these(vector):
    with pytest.raises(ProtocolError):
        decode_from_daemon(bytes.fromhex(vector["hex"]))
