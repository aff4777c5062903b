import pytest

from bridge.base.jsontext import dumps, loads


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (rb'"a\ud83c"', "a\ufffd"),
        (rb'"\uDF75\uD83C\uDF75"', "\ufffd🍵"),
        (rb'"\\ud83c"', r"\ud83c"),
        ('"茶"'.encode("utf-8-sig"), "茶"),
    ],
)
def test_half_an_emoji_and_a_bom_are_forgiven(data, text):
    assert loads(data) == text


def test_what_json_cannot_hold_is_still_written():
    assert dumps({None: ["a\udc80"], "\udc80": 1}) == '{"null":["a?"],"?":1}'
