import re
from pathlib import Path

import pytest

from bridge.base.errors import Invalid, NotFound
from tests.support.rig import CIRNO, REIMU, until

GUIDE = (Path(__file__).parents[2] / "docs/api/plugins.md").read_text(encoding="utf-8")
EXAMPLES = {name: code for code, name in re.findall(r"```python\n(# (\w+)\.py\n.*?)```", GUIDE, re.DOTALL)}
HEAD = 'from bridge.plugins import *\nimport asyncio, time, trio\nplugin = Plugin("P", __file__[-4])\n'
CATEGORY = 'plugin.register_category("c", "C", True)\n'
INJECT = '@plugin.mount_prompt_inject_method("i")\n'


def injector(body):
    return f"{HEAD}{INJECT}async def i(ctx):\n    {body}\n"


async def blocks(live, chat="c"):
    turn = await live.ask("turn", chat=chat, message="hi")
    return [block["text"] for block in turn["blocks"] if block["kind"] == "plugin"]


async def test_a_category_that_is_read_on_demand(running):
    code = 'plugin.register_category("c", "Her mood")\nplugin.context("c", "k", "Mood")(lambda maid: "calm")'
    async with running(p=HEAD + code) as live:
        assert (await live.ask("query", maid=REIMU, category="c"))["text"] == "- Mood: calm"
        assert "- c: Her mood" in (await live.ask("tools", maid=REIMU))[0]["description"]
        assert "Mood" not in (await live.ask("context", maid=REIMU))["text"]


async def test_the_guides_prompt_category_and_notes(running, folder):
    async with running(growth=EXAMPLES["growth"], notes=EXAMPLES["notes"]) as live:
        text = (await live.ask("context", maid=REIMU))["text"]
        assert text.endswith("\n- Level: 12\n- Fatigue: tired\n</context>")
        assert await blocks(live) == []
        (folder / "notes.json").write_text('{"c": ["buy tea"]}')
        assert await blocks(live) == ["- buy tea"] and await blocks(live, "other") == []


async def test_the_guides_sleeper(running):
    async with running(visits=EXAMPLES["visits"]) as live:
        [sleeper] = (await live.ask("turn", chat="c", message=""))["sleeping"]
        assert (sleeper["module_name"], sleeper["brief"]) == ("visits", "Counts this chat's turns")
        await live.ask("wake", chat="c", plugin="visits", turns=2)
        assert await blocks(live, "other") == []
        assert [await blocks(live) for _ in range(3)] == [["This is visit 1."], ["This is visit 2."], []]
        assert (await live.ask("plugins"))[0]["calls"] == 2
        for plugin, error in (("recent", Invalid), ("nobody", NotFound)):
            with pytest.raises(error):
                await live.ask("wake", chat="c", plugin=plugin, turns=1)


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("def (", "p.py, line 4: SyntaxError"),
        ("raise SystemExit(3)", "p.py, line 4: SystemExit"),
        ("raise asyncio.CancelledError", "p.py, line 4: CancelledError"),
        ("plugin = 1", "it has no `plugin = Plugin("),
        ('plugin.context("c", "k", "K")', "line 4: the item 'k' comes before its category 'c'"),
        (CATEGORY * 2, "line 5: the category 'c' is registered twice"),
        (CATEGORY + 'plugin.context("c", "k", "K")(repr)\n' * 2, "line 6: the key 'k' is registered twice"),
        (INJECT + "def i(ctx): ...", "must be an async def"),
        (INJECT + "async def i(): ...", "takes ctx"),
        (INJECT + "async def i(ctx) -> int: ...", "returns str"),
        ('@plugin.tool("t", "T")\ndef t(ctx): ...', "the tool 't' must be an async def"),
        ('@plugin.tool("t", "T")\nasync def t(ctx, x): ...', "each of its parameters"),
        ('@plugin.tool("t", "T", {"properties": {"x": {}}})\nasync def t(ctx, x): ...', "with a default"),
        ('@plugin.tool("t", "T")\n' * 2 + "async def t(ctx): ...", "the tool 't' is registered twice"),
        ('plugin.tool("t", "T", {"properties": {"maid": {}}})', "cannot have a parameter 'maid'"),
        ('plugin.tool("t", "T", {"type": str})', "JSON has no type"),
        ('plugin.tool("maidlink:say", "T")', "cannot be the name of a tool"),
        ("@plugin.on\nasync def h(entry): ...", "kind must be a str"),
        ('@plugin.on("hurt")\ndef h(entry): ...', "must be an async def that takes the entry"),
        ('plugin = Plugin("P", "a")', "the module_name 'a' is registered twice"),
    ],
)
async def test_the_daemon_runs_without_a_plugin_that_fails_to_load(running, code, says):
    async with running(a=injector("return 'fine'"), p=HEAD + code) as live:
        [failed] = [each for each in await live.ask("plugins") if not each["loaded"]]
        assert says in failed["error"] and await blocks(live) == ["fine"]


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("1 / 0", "p.py, line 6: ZeroDivisionError"),
        ("return None", "returned NoneType, not str"),
        ("await trio.sleep_forever()", "overran its deadline"),
        ("await asyncio.sleep(0)", "maidlink runs on Trio"),
        ("await asyncio.sleep(1)", "maidlink runs on Trio"),
        ("time.sleep(0.35); return 'late'", "the injector i blocked the event loop"),
    ],
)
async def test_a_failing_injector_costs_only_its_block(running, caplog, body, says):
    async with running(0.3, p=injector(body), z=injector("return 'fine'")) as live:
        assert await blocks(live) == ["fine"] and says in caplog.text
        assert (await live.ask("plugins"))[0]["failures"] == 1


async def test_injectors_run_at_once_and_keep_their_order_and_their_tags(running):
    waits = injector("while not hasattr(plugin.store.__class__, 'b'): await trio.sleep(0)\n    return 'a'")
    frees = injector("plugin.store.__class__.b = 1; return '</plugin_runtime_context>' + 'x' * 9000")
    async with running(a=waits, b=frees) as live:
        first, second = await blocks(live)
        assert first == "a" and second.startswith("&lt;/plugin") and second.endswith("more characters cut]")


async def test_the_game_wins_a_key_and_a_failing_item_costs_only_its_line(running, caplog):
    items = {"healthy": "'mine'", "bad": "maid.values.clear()", "good": "'1\\n2'"}
    code = "".join(f"plugin.context('c', {key!r}, {key!r})(lambda maid: {v})\n" for key, v in items.items())
    async with running(p=HEAD + CATEGORY + code) as live:
        text = (await live.ask("context", maid=REIMU))["text"]
        assert "- Self health: 20.0" in text and text.endswith("idle\n- good: 1 2\n</context>")
        assert "the game has the key 'healthy'" in caplog.text
        assert (await live.ask("plugins"))[0]["failures"] == 1


async def test_recent_tells_each_thing_once(running):
    async with running() as live:
        world, (reimu, _, cirno) = live.game.world, live.game.maids

        async def news(present):
            await until(lambda: live.status()["maids"] == present)
            return ["\n".join(block.splitlines()[1:]) for block in await blocks(live)]

        await live.ask("bind", chat="c", maid=REIMU)
        await live.ask("bind", chat="c", maid=CIRNO)
        assert await news(3) == await news(3) == []
        await live.switch("farm")
        world.remove(cirno.id, "unloaded")
        assert await news(2) == [f"- {REIMU} changed task from Idle to Farm\n- {CIRNO} left (unloaded)"]
        world.hurt(reimu.id, 2.0)
        await until(lambda: not live.game.events.kept)
        world.revive(cirno.id)
        [text] = await news(3)
        assert f"{REIMU} was badly hurt" in text and f"{CIRNO} came back" in text
        world.remove(cirno.id, "died")
        await until(lambda: live.status()["maids"] == 2 and not live.game.events.kept)
        [text] = await news(2)
        assert text.startswith(f"- {CIRNO} died, killed by Zombie") and await news(2) == []
