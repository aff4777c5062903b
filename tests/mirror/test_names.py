"""What a maid is called, and what else finds her."""

import pytest

from bridge.base.text import keys_as_words
from tests.support.rig import ALEX
from tests.support.stage import after, her, staged

KEY = "model.touhou_little_maid.hakurei_reimu.name"
REIMU = {"name": "博丽灵梦", "aliases": ["博丽灵梦", "博麗靈夢", "Reimu Hakurei"]}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (KEY, "Hakurei Reimu"),
        (f"{KEY} was slain by model.my-pack.fox/v2.1.name.", "Hakurei Reimu was slain by Fox V2 1."),
        (f"{KEY}被僵尸杀死了", "Hakurei Reimu被僵尸杀死了"),
        *((same, same) for same in ("model.name", "supermodel.a.b.name", "model.a.b.named")),
    ],
)
def test_a_models_key_becomes_words(text, words):
    assert keys_as_words(text) == words


@pytest.mark.parametrize("text", ["flee if health<5, fight if health>15", "对不起 (>_<) 我马上去 (>_<)"])
async def test_brackets_pass_unchanged_in_both_directions(nursery, autojump_clock, text):
    stage = await staged(nursery, features=["events", "speech"])
    await stage.event("chat", text=text)
    await stage.ask("say", maid="a", text=text)
    assert (await stage.entries())[0]["data"]["text"] == stage.commands[-1]["args"]["text"] == text


async def test_nobody_reads_a_key_and_it_still_finds_her(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(KEY)}, ["events"])
    await stage.ask("bind", chat="c", maid=KEY)
    await stage.event("hurt", name=KEY, by=KEY)
    await stage.stop()
    stage.database.sql("UPDATE journal SET name = ?", KEY)  # As an older release wrote it.
    await stage.start()
    assert {await stage.id_of(name) for name in (KEY, "hakurei_reimu", "reimu")} == {"a"}
    history = await stage.ask("history")
    assert history["text"].endswith("Hakurei Reimu was badly hurt by Hakurei Reimu") and KEY not in str(
        history
    )
    assert "- Hakurei Reimu (Steve)" in (await stage.ask("roster"))["text"]
    assert KEY not in (await stage.ask("turn", chat="c", message=""))["text"]


@pytest.mark.parametrize("chat", [{}, {"chat": "c"}])
@pytest.mark.parametrize(
    ("other", "asked", "found"),
    [
        ("Bea", "靈夢", "reimu"),
        ("Bea", "reimuhakurei", "reimu"),
        ("Bea", "博麗靈夢~reim", "reimu"),
        ("Reimu Hakurei", "Reimu Hakurei", "other"),
        ("reimu hakurei", "Reimu Hakurei", "reimu"),
        ("reimu hakurei", "REIMU HAKUREI", "other"),
        ("Reimu Hakurei II", "reimu hakurei", "reimu"),
        ("小靈夢", "靈夢", "other"),
    ],
)
async def test_at_each_step_names_go_before_aliases(nursery, autojump_clock, chat, other, asked, found):
    stage = await staged(nursery, {"reimu": her(**REIMU), "other": her(other)})
    await stage.ask("bind", chat="c", owner="Steve")
    assert await stage.id_of(asked, **chat) == found


async def test_a_handle_finds_her_although_the_speakers_own_maid_has_it_as_an_alias(nursery, autojump_clock):
    stage = await staged(nursery, {"steves": her(**REIMU), "alexs": her("Reimu Hakurei", ALEX)})
    for row in (await stage.ask("roster"))["maids"]:
        assert await stage.id_of(row["handle"], player="Steve") == row["id"]


async def test_the_name_on_her_lost_tag_still_finds_her(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her("小红")})
    for old, new in ("ab", "bc"):
        await stage.delta(remove={old: "died"}, add={new: her(**REIMU, **after(old))})
    await stage.restart()
    assert await stage.id_of("小红") == await stage.id_of("红") == "c"
    assert (await stage.ask("maid", maid="c"))["aliases"] == ["博麗靈夢", "Reimu Hakurei", "小红"]
