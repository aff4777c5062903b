from protocol.values import MAX_FLAWS, mend_changes


def test_only_the_newest_flaws_are_kept():
    flaws, keys = {}, [f"key{n}" for n in range(MAX_FLAWS + 1)]
    assert mend_changes(dict.fromkeys(keys, "x"), frozenset(), flaws) == {}
    assert list(flaws) == keys[1:]
