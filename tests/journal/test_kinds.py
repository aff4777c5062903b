"""One row of the table is a whole kind, and each kind has its words in both languages."""

import re

import pytest

from bridge.base.words import ENGLISH, Words
from bridge.chat.offered import GET_HISTORY
from bridge.journal import kinds
from bridge.journal.kinds import Alert, Kind
from bridge.journal.wording import entry_words
from tests.journal.test_digest import history, household
from tests.journal.test_reading import news

CHINESE = Words("zh")
DEATH = {
    "cause": "mob",
    "by": "Zombie",
    "position": [1.5, 64, -2.5],
    "dimension": "minecraft:the_nether",
    "tombstone": [1, 65, -3],
}


def entry(kind, data, **more):
    return {"kind": kind, "name": "Ann", "owner_name": "Steve", "server": "s", "data": data} | more


async def test_a_new_row_is_all_that_a_new_kind_needs(nursery, autojump_clock, monkeypatch):
    row = Kind(
        "soaked",
        kinds.NOTABLE,
        ("淋雨", "soakings"),
        lambda facts: facts.say("{}淋湿了", "{} got wet"),
        "rain",
        Alert.IN_PRIVATE,
        from_game=True,
        places=lambda data: ("position",),
    )
    monkeypatch.setattr(kinds, "TABLE", {"soaked": row} | kinds.TABLE)
    stage = await household(nursery, 40, ["events"])
    await stage.event("soaked", "0", name="M0", litres=2)
    for n in range(1, 40):
        await stage.event("tea", str(n), name=f"M{n}", leaves="x" * 100)
    assert (await news(stage))[0] == "- M0 got wet"
    for word in "soaked", "Soakings", "淋雨", "rain":
        assert await history(stage, kinds=[word]) == ["M0 got wet"]
    [stored] = await stage.entries(kinds=["soaked"])
    assert entry_words(CHINESE, stored) == "M0（Steve）淋湿了"
    assert stage.database.sql("SELECT rank FROM journal WHERE kind = 'soaked'") == [(kinds.NOTABLE,)]
    assert kinds.of("soaked").shared({"position": [1, 2, 3], "litres": 2}) == {"litres": 2}
    assert "soaked" in set(kinds.default_alerts(private=True)) & set(kinds.alertable()) & set(kinds.offered())
    assert "soaked" not in kinds.default_alerts(private=False)


@pytest.mark.parametrize("kind", kinds.ours())
def test_each_kind_has_words_of_its_own_even_without_data(kind):
    assert re.search("[一-鿿]", entry_words(CHINESE, entry(kind, {})))
    assert entry_words(ENGLISH, entry(kind, {})).isascii()
    row = kinds.of(kind)
    assert all(kinds.meant(word) == [kind] for word in (kind, *row.name, *row.other_words.split()))


def test_a_death_in_both_languages():
    assert [entry_words(words, entry("died", DEATH)) for words in (CHINESE, ENGLISH)] == [
        "Ann（Steve）死了，凶手是僵尸（死因：被杀死），坐标 1, 64, -3，在下界；"
        "她的东西在墓碑里，坐标 1, 65, -3",
        "Ann (Steve) died, killed by Zombie (cause: slain), at 1, 64, -3 in the Nether; "
        "her things are in a tombstone at 1, 65, -3",
    ]


def test_an_entry_without_its_places_says_so():
    viewed = entry("died", kinds.of("died").shared(DEATH), held_back=["places"])
    assert (
        entry_words(CHINESE, viewed) == "Ann（Steve）死了，凶手是僵尸（死因：被杀死），在下界（位置未公开）"
    )
    assert entry_words(ENGLISH, viewed).endswith("(cause: slain) in the Nether (place held back)")


@pytest.mark.parametrize(
    ("kind", "data", "shared"),
    [
        ("tea", {"cups": 3, "dimension": "x"}, []),
        ("hurt", {"health": 1, "by": "Zombie"}, ["health", "by"]),
        ("command", {"tool": "switch_sit", "args": '{"sit":true}'}, ["tool", "args"]),
        ("command", {"tool": "walk_to", "args": '{"x":4711}'}, ["tool"]),
    ],
)
def test_what_an_add_on_brings_counts_as_places(kind, data, shared):
    assert list(kinds.of(kind).shared(data)) == shared
    assert kinds.of(kind).has_places(data) == (len(shared) < len(data))


def test_talk_and_the_default_alerts():
    assert [kind for kind in kinds.ours() if kinds.of(kind).is_talk] == ["chat", "said"]
    assert kinds.default_alerts(private=False) == ["died", "vanished", "hurt", "revived", "link"]
    assert kinds.default_alerts(private=True) == ["tool_broke", "backpack_full"]


def test_a_model_is_offered_the_tables_kinds():
    assert GET_HISTORY.parameters["properties"]["kinds"]["description"].split(", ") == kinds.offered()
