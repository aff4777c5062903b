import pytest

from bridge.base.errors import Invalid
from bridge.base.jsontext import loads


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_is_read_as_editors_save_it(encoding):
    assert loads('"茶"'.encode(encoding)) == "茶"


@pytest.mark.parametrize(
    ("data", "says"),
    [
        (rb'"\uDF75"', "surrogate"),
        ('"茶"'.encode("gbk"), "not UTF-8 at byte 1"),
        ('"\udc80"', "not UTF-8"),
        (b"[" * 100_000, "nested too deep"),
    ],
    ids=["half a pair", "GBK", "a byte from a command line", "deep"],
)
def test_what_is_not_json_is_refused_with_its_cause(data, says):
    with pytest.raises(Invalid, match=says):
        loads(data)
