"""Programs written against a release keep working: today's answers hold all that the release's did."""

import json
import re

import pytest

from tests.release.clients import HERE
from tests.release.record import RELEASES
from tests.support.process import MAIDLINK

# These differ from run to run, or are worded for people. Only their types are compared.
VARYING = {
    *("age", "at", "left_at", "time", "seconds", "tick_rate", "tick", "seq", "deadline", "bytes", "paused"),
    *("counters", "last_error", "retry_after", "version", "addresses"),
    *("about", "description", "instructions", "message", "why"),
    *("wording", "newest"),
}
# A turn now names each maid's owner, and a chat's first turn has the news since it was bound.
_TURN_ADDITIONS = re.compile(
    r'- Owner: [^\n]*\n|<plugin_runtime_context name="Recent events".*?</plugin_runtime_context>\n', re.DOTALL
)


def differences(old, new, place="", exact=True):
    """What `new` lacks of `old`. It may have more fields, and its lists may have more entries."""
    if isinstance(old, dict) and isinstance(new, dict):
        # The text of a refusal or an outcome is wording too, unlike a context block.
        worded = {"text"} if "code" in old else {"content"} if old.get("isError") else set()
        for key, value in old.items():
            if key not in new:
                yield f"{place}.{key} is gone"
            else:
                yield from differences(
                    value, new[key], f"{place}.{key}", exact and key not in VARYING | worded
                )
    elif isinstance(old, list) and isinstance(new, list):
        for entry in old:
            tries = [list(differences(entry, each, f"{place}[]", exact)) for each in new]
            yield from min(tries, key=len, default=[f"{place} is empty"])
    elif isinstance(old, str) and isinstance(new, str) and _TURN_ADDITIONS.search(new) and exact:
        if _TURN_ADDITIONS.sub("", new) != old != new:
            yield f"{place} was {old!r}, and is {new!r}"
    elif old != new and (exact or not _same_type(old, new)):
        yield f"{place} was {old!r}, and is {new!r}"


def _same_type(old, new):
    return type(old) is type(new) or {type(old), type(new)} == {int, float} or None in (old, new)


@pytest.mark.parametrize(
    ("release", "surface"), [(name, surface) for name, each in RELEASES.items() for surface in each.CLIENTS]
)
def test_a_client_of_the_release_sees_what_it_saw(release, surface):
    recorded = json.loads((HERE / f"answers-{release}.json").read_bytes())
    released = {name: answer for each, name, answer in recorded if each == surface}
    assert released
    for each in released.get("help", {}).get("output", []) or released.get("help {}", {}).get("result", []):
        if release == "0.1.0" and each["method"] == "call":  # A param that becomes optional breaks no caller.
            each["required"].remove("maid")
    assert "\n".join(differences(released, RELEASES[release].answers(MAIDLINK, surface))) == ""


@pytest.mark.parametrize(
    ("new", "found"),
    [
        ({"maids": [{"id": "b"}, {"id": "a", "age": 2.5, "more": 1}]}, []),
        ({"maids": [{"id": "a"}]}, [".maids[].age is gone"]),
        ({"maids": [{"id": "a", "age": "1"}]}, [".maids[].age was 1, and is '1'"]),
        ({"maids": [{"id": "b", "age": 1}]}, [".maids[].id was 'a', and is 'b'"]),
        ({"maids": []}, [".maids is empty"]),
    ],
)
def test_only_additions_pass(new, found):
    assert list(differences({"maids": [{"id": "a", "age": 1}]}, new)) == found
