from protocol.values import MAX_FLAWS, are_plain, mend_changes


def test_only_the_newest_flaws_are_kept():
    flaws, keys = {}, [f"key{n}" for n in range(MAX_FLAWS + 1)]
    assert mend_changes(dict.fromkeys(keys, "x"), frozenset(), flaws) == {}
    assert list(flaws) == keys[1:]


def test_changes_are_plain_only_if_all_set_a_known_key_to_a_string():
    keys = frozenset({"hp"})
    assert are_plain({"a": {"hp": "1"}, "b": {}}, keys)
    for values in ({"hp": None}, {"hp": 1}, {"other": "1"}, "no map"):
        assert not are_plain({"a": {"hp": "1"}, "b": values}, keys)
