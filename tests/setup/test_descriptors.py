"""Whatever lies in mods/ is read, or refused quickly and in little memory."""

import io
import struct
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.app.setup.descriptors import UnreadableJar, mods_in
from bridge.app.setup.jars import jar_for
from bridge.app.setup.lines import Refusal
from tests.setup.games import fabric_tlm, forge_tlm, neoforge_mod, write_jar

SAMPLES = [forge_tlm(), neoforge_mod(), fabric_tlm(), {"mcmod.info": '{"modList": [{"modid": "a"}]}'}]
edits = st.lists(st.tuples(st.integers(0, 1000), st.integers(0, 4), st.binary(max_size=4)), max_size=4)


def edited(data, changes):
    for at, length, new in changes:
        at %= len(data) or 1
        data = data[:at] + new + data[at + length :]
    return data


@settings(max_examples=400)
@given(st.sampled_from(SAMPLES), edits, edits)
def test_a_damaged_jar_is_read_or_refused(tmp_path_factory, entries, in_texts, in_zip):
    file = tmp_path_factory.getbasetemp() / "fuzzed.jar"
    write_jar(file, {name: edited(text.encode(), in_texts) for name, text in entries.items()})
    file.write_bytes(edited(file.read_bytes(), in_zip))
    with suppress(UnreadableJar, Refusal):
        for mod in mods_in(file):
            assert all(isinstance(each, str) for each in mod[:4]) and jar_for(mod).suffix == ".jar"


def huge_descriptor(file, compression=zipfile.ZIP_DEFLATED):
    write_jar(file, {"META-INF/mods.toml": " " * 20_000_000}, compression)


def huge_directory(file):
    with file.open("wb") as opened:
        opened.seek(size := 200_000_000, io.SEEK_SET)
        opened.write(struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 9, 9, size, 0, 0))


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (huge_descriptor, "larger than 256 KiB"),
        (lambda file: huge_descriptor(file, zipfile.ZIP_BZIP2), "Java cannot read"),
        (huge_directory, "larger than 8 MiB"),
        (lambda file: write_jar(file, {"META-INF/mods.toml": "a = " + "[" * 100_000}), "recursion"),
    ],
)
def test_a_jar_past_a_limit_is_refused_in_little_memory(tmp_path, make, why):
    make(file := tmp_path / "a.jar")
    tracemalloc.start()
    try:
        with pytest.raises(UnreadableJar, match=why):
            mods_in(file)
        assert tracemalloc.get_traced_memory()[1] < 4_000_000
    finally:
        tracemalloc.stop()
