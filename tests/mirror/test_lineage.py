from hypothesis import given
from hypothesis import strategies as st

from bridge.game.mirror.lineage import Lineage, Replacement

uuids = st.sampled_from("abcdef")


def lives(lineage, uuid):
    return [lineage.newest(uuid), *lineage.before(lineage.newest(uuid))]


def test_past_its_limit_old_lives_go_first_and_a_bound_maid_never(monkeypatch):
    monkeypatch.setattr("bridge.game.mirror.lineage.MAX_LIVES", 5)
    lineage = Lineage(changed=lambda uuid: None, is_bound=lambda uuid: uuid == "2")
    for old, new in ("12", "23", "34", "ab", "bc"):
        lineage.replace(old, Replacement(new, "was", 0))
    lineage.trim()
    assert lives(lineage, "1") == ["4", "2", "1"] and "a" not in lineage


@given(
    st.lists(st.tuples(st.sampled_from(["was", "was", "guess", "undo", "put_last", "skip"]), uuids, uuids))
)
def test_after_any_history_the_shortcuts_agree_with_the_chain_and_the_store_has_it_all(steps):
    changed, links, firsts, is_bound = set(), {}, {}, "ab".__contains__
    lineage = Lineage(changed.add, is_bound)
    for step, old, new in steps:
        if step in ("was", "guess"):
            if lineage.first(old) != lineage.first(new):
                lineage.replace(old, Replacement(new, step, 0, (old,)))
        elif old in lineage.replaced:
            getattr(lineage, step)(old, *((0, (new,)) if step == "put_last" else ()))
        links |= {uuid: lineage.replaced.get(uuid) for uuid in changed}
        firsts |= {uuid: uuid in lineage and lineage.first(uuid) for uuid in changed}
        changed.clear()
    loaded = Lineage(changed.add, is_bound)
    loaded.load(
        [each for each in links.items() if each[1]], {uuid: first for uuid, first in firsts.items() if first}
    )
    assert not changed and loaded.replaced == lineage.replaced
    for uuid in "abcdef":
        own, first = lives(lineage, uuid), lineage.first(uuid)
        assert uuid in own and own[0] not in lineage.replaced and first in own
        assert {lineage.first(each) for each in own} == {loaded.first(uuid)}
        assert set(lineage.family(uuid)) == {own[0], first, *filter(is_bound, own)}
        assert set(lineage.once_called(uuid)) == {
            each for each in map(lineage.newest, "abcdef") if uuid in lineage.former_names(each)
        }


def test_stored_rows_that_make_a_ring_are_dropped():
    lineage = Lineage(changed=lambda uuid: None, is_bound=lambda uuid: False)
    lineage.load([(old, Replacement(new, "was", 0)) for old, new in ("ab", "ba", "cd")], {})
    assert list(lineage.replaced) == ["c"] and lineage.first("d") == "c"
