"""Where a turn's news starts."""

import trio

from bridge.journal import news as recent
from bridge.plugins.store import PluginStore
from tests.journal.test_reading import news
from tests.support.stage import her, staged


async def test_a_first_turn_about_a_maid_has_old_news_only_in_a_bound_chat(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.ask("bind", chat="bound", maid="a")
    await stage.delta(remove={"a": "died"})
    await trio.sleep(1)
    assert await news(stage, "bound", maid="a") == ["- Ann died"]
    assert await news(stage, "unbound", maid="a") == []


async def test_unbinding_a_chat_costs_another_no_news(nursery, autojump_clock):
    stage = await staged(nursery)
    await stage.ask("bind", chat="c", maid="a")
    await news(stage, "other", maid="a")
    await stage.delta(remove={"a": "died"})
    await trio.sleep(1)
    await stage.ask("unbind", chat="c", maid="a")
    assert await news(stage, "other", maid="a") == ["- Ann died"]


async def test_a_bookmark_beyond_a_restored_journal_hides_no_news(nursery, autojump_clock):
    stage = await staged(nursery, {"a": her(), "b": her("Bea")})
    await stage.ask("bind", chat="c", owner="Steve")
    await news(stage, maid="a")
    await stage.stop()
    stage.database.sql("UPDATE bookmarks SET id = 900")
    await stage.start()
    await stage.delta(remove={"a": "died"})
    assert await news(stage) == ["- Ann died"] and await news(stage) == []


async def test_unbinding_a_chat_leaves_the_values_of_a_users_plugin_called_recent(nursery, autojump_clock):
    stage = await staged(nursery)
    values, key = PluginStore("recent", stage.database), ("c", "", "seen")
    await values.set(*key, value="hers")
    await stage.ask("bind", chat="c", maid="a")
    await stage.ask("unbind", chat="c", maid="a")
    await trio.sleep(2 * recent.SAVE_EVERY)
    assert await values.get(*key) == "hers"
