from bridge.mirror.lineage import Lineage, Replacement


def test_a_maid_who_was_only_guessed_to_be_her_loses_her_past():
    lineage = Lineage(changed=lambda uuid: None, is_bound=lambda uuid: False)
    lineage.replace("old", Replacement("twin", "guess", 0))
    lineage.replace("old", Replacement("new", "was", 1))
    assert (lineage.family("old"), lineage.family("twin")) == (["new", "old"], ["twin"])


def test_past_its_limit_the_oldest_uuid_that_no_chat_is_bound_to_is_dropped(monkeypatch):
    monkeypatch.setattr("bridge.mirror.lineage.MAX_REPLACEMENTS", 2)
    lineage = Lineage(changed=lambda uuid: None, is_bound=lambda uuid: uuid == "1")
    for old, new in ("12", "23", "34"):
        lineage.replace(old, Replacement(new, "was", 0))
    assert lineage.family("1") == ["4", "3", "1"]
