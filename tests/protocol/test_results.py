import pytest

from protocol.codes import Code
from protocol.results import target_outcome

UNARMED = Code.MISSING_REQUIRED_ITEM


@pytest.mark.parametrize(
    ("code", "result", "at_work", "outcome"),
    [
        (Code.NO_CHANGE, "target_success", True, (Code.OK, "she is attacking Zombie")),
        (Code.OK, "target_success", False, (Code.OK, "her target is Zombie")),
        (UNARMED, "target_success", True, (UNARMED, "her target is Zombie")),
        (Code.OK, "target_not_allowed", True, (Code.PARTIAL_OK, "she is not allowed to attack Zombie")),
        (Code.OK, "target_not_found", True, (Code.PARTIAL_OK, "the target, entity 7, was not found")),
        (UNARMED, "target_not_found", True, (UNARMED, "the target, entity 7, was not found")),
    ],
)
def test_she_is_said_to_attack_only_if_she_can(code, result, at_work, outcome):
    assert target_outcome(code, result, "Zombie", 7, at_work) == outcome
