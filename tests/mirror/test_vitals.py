import pytest

from bridge.game.mirror.vitals import health_of, may_be_hurt


@pytest.mark.parametrize(
    ("value", "health"),
    [
        ("6.5 (max 20.0)", (6.5, 20)),
        ("6,5 (max 20,0)", (6.5, 20)),
        ("0.0 (max 0.5)", (0, 0.5)),
        *[(each, None) for each in ("", "6.5", "-1 (max 20)", "1 (max 0)", "NaN (max 20)", "1 (max inf)")],
    ],
)
def test_health_is_read_as_java_writes_it(value, health):
    assert health_of({"healthy": value}) == health


def test_the_quick_look_misses_nobody_whose_health_is_bad():
    values = ["20.0 (max 20.0)", "7.0 (max 20.0)", "20.0 (max 80.0)", "6,5 (max 20,0)", "19.0 (max 20.0)"]
    changes = {str(number): {"healthy": value} for number, value in enumerate(values)}
    assert may_be_hurt(changes | {"untouched": {"work_task": "idle"}}) == ["1", "2", "3"]
