from bridge.mirror.lineage import Lineage, Replacement


def test_a_maid_who_was_only_guessed_to_be_her_loses_her_past():
    lineage = Lineage(changed=lambda uuid: None, is_bound=lambda uuid: False)
    lineage.replace("old", Replacement("twin", "guess", 0))
    lineage.replace("old", Replacement("new", "was", 1))
    assert (lineage.family("old"), lineage.family("twin")) == (["new", "old"], ["twin"])
