import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import trio
import trio.testing

from bridge.handlers import plugin_hooks as hooks
from tests.plugins.test_plugins import EXAMPLES, HEAD
from tests.support.live import start_game
from tests.support.rig import CIRNO, REIMU, STEVE, TLM, until


def hook(*kinds, then="pass"):
    return f"""{HEAD}
plugin.got, plugin.go = [], trio.Event()
@plugin.on(*{kinds!r})
async def note(entry):
    plugin.got.append(entry)
    {then}
"""


def got(live, name):
    return [(entry.kind, entry.name) for entry in live.plugins[name].got]


@pytest.mark.parametrize("dialect", ["native", "maidbridge"])
async def test_the_guides_maid_retreats(running, nursery, dialect):
    game = await start_game(nursery, dialect)
    async with running(game=game, retreat=EXAMPLES["retreat"]) as live:
        reimu = game.maids[0]
        await live.switch("attack")
        game.world.hurt(reimu.id, 3.0)
        await until(lambda: game.screen.bubbles)
        assert (reimu.task, reimu.following) == (f"{TLM}idle", True)
        assert game.screen.bubbles[0].text == "我受伤了，先撤退！"
        assert live.now("status")["commands"][1]["who"] == "plugin:retreat"


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()


async def test_the_guides_webhook_tells_once_of_a_death_while_the_daemon_was_stopped(running, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Webhook) as web:
        web.posts = []
        Thread(target=web.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.setenv("MAID_WEBHOOK_URL", f"http://127.0.0.1:{web.server_port}/hook")
        async with running(webhook=EXAMPLES["webhook"]) as live:
            game, cirno = live.game, live.game.maids[2]
        game.world.kill(cirno.id)
        async with running(game=game, webhook=EXAMPLES["webhook"]):
            await until(lambda: web.posts)
        async with running(game=game, webhook=EXAMPLES["webhook"]):
            game.world.revive(cirno.id)
            await until(lambda: len(web.posts) > 1)
        web.shutdown()
    assert [post["kind"] for post in web.posts] == ["died", "revived"]
    assert web.posts[0]["text"].startswith(f"{CIRNO} died, killed by Zombie")


async def test_hooks_keep_the_order_and_a_slow_or_failing_one_delays_no_other_plugin(running):
    plugins = {
        "a": hook("hurt", "died", then="await plugin.go.wait()"),
        "b": hook("hurt", "died", then="1 / 0"),
    }
    async with running(**plugins, c=hook("died")) as live:
        await live.ask("bind", chat="c", maid=REIMU)
        reimu, _, cirno = live.game.maids
        live.game.world.hurt(reimu.id, 2.0)
        live.game.world.hurt(cirno.id, 2.0)
        live.game.world.kill(cirno.id)
        expected = [("hurt", REIMU), ("hurt", CIRNO), ("died", CIRNO)]
        await until(lambda: got(live, "b") == expected and got(live, "c"))
        assert got(live, "a") == expected[:1] and got(live, "c") == expected[2:]
        live.plugins["a"].go.set()
        await until(lambda: got(live, "a") == expected)
        assert [each["failures"] for each in await live.ask("plugins")] == [0, 3, 0, 0]
        entry = live.plugins["a"].got[0]
        assert (entry.maid, entry.owner, entry.chats, entry.data["health"]) == (reimu.id, STEVE, ("c",), 2)
        with pytest.raises(TypeError):
            entry.data["health"] = 20


async def test_a_hook_that_never_ends_is_passed(running, monkeypatch):
    monkeypatch.setattr(hooks, "HOOK_TIMEOUT", 0.1)
    async with running(p=hook("died", then="await trio.sleep_forever()")) as live:
        object.__setattr__(live.service.config, "timeout", 0.01)
        for maid in live.game.maids:
            live.game.world.kill(maid.id)
        await until(lambda: len(got(live, "p")) == 3)


async def test_hooks_get_private_lines_but_nothing_that_a_plugin_commanded_or_said(running):
    echo = "await plugin.say(entry.maid, 'echo'); await plugin.call(entry.maid, 'switch_sit', {'sit': True})"
    async with running(
        p=hook("chat", "said", "command", then=echo), q=hook("said", "command", "died")
    ) as live:
        await live.ask("bind", chat="c", maid=REIMU, voice=True)
        live.game.chat(live.game.maids[0].id, "hello")
        await live.ask("say", maid=REIMU, text="hi")
        await live.switch("farm")
        await until(lambda: len(live.service.commands.recent) == 8)
        live.game.world.kill(live.game.maids[2].id)
        await until(lambda: ("died", CIRNO) in got(live, "q"))
        assert sorted(kind for kind, _ in got(live, "p")) == ["chat", "command", "said"]
        assert [kind for kind, _ in got(live, "q")] == ["said", "command", "died"]


async def test_call_and_say_give_refusals_as_results_and_have_a_rate_for_each_plugin(running):
    async with running(p=HEAD, q=HEAD) as live:
        plugin = live.plugins["p"]
        for refused in (
            plugin.call("Nobody", "switch_sit", {"sit": True}),
            plugin.call(None, "switch_sit", {"sit": True}),
            plugin.call(REIMU, "switch_sit", {"sit": object()}),
            plugin.call(REIMU, "switch_sit", "sit"),
            plugin.call(REIMU, "fly"),
            plugin.say(REIMU, None),
        ):
            assert (await refused).code == "INVALID"
        read = await plugin.call(REIMU, "query_game_context", {"category_id": "effects"})
        assert (read.code, read.text) == ("OK", "- Self effects: None")
        codes = [(await plugin.call(REIMU, "fly")).code for _ in range(300)]
        assert codes[:48] == ["INVALID"] * 48 and "BUSY" in codes
        assert (await live.plugins["q"].say(REIMU, "hi")).code == "OK"


async def test_a_stop_lets_a_plugins_command_finish(running):
    then = "plugin.result = await plugin.call(entry.maid, 'switch_sit', {'sit': True})"
    async with running(p=hook("hurt", then=f"await plugin.go.wait(); {then}")) as live:
        live.game.world.hurt(live.game.maids[0].id, 2.0)
        await until(lambda: got(live, "p"))
        live.game.stall(0.5)
        live.plugins["p"].go.set()
        await trio.testing.wait_all_tasks_blocked()
        assert not hasattr(live.plugins["p"], "result")
    assert live.plugins["p"].result.code == "OK"


KEEPER = f"""{HEAD}
plugin.deaths = []
@plugin.on("died")
async def count(entry):
    deaths = int(await plugin.store.get(user_key=entry.first_id) or 0) + 1
    await plugin.store.set(user_key=entry.first_id, value=str(deaths))
    plugin.deaths.append(deaths)

@plugin.mount_prompt_inject_method(name="deaths")
async def deaths(ctx):
    return f"deaths: {{await plugin.store.get(user_key=ctx.maids[0].first_id)}}"
"""


async def test_what_a_plugin_keeps_under_her_first_id_follows_her(running):
    async with running(a=KEEPER) as live:
        world, reimu = live.game.world, live.game.maids[0]
        await live.ask("bind", chat="c", maid=REIMU)
        for _ in range(2):
            world.remove(reimu.id, "died")
            world.revive(reimu.id)
        await until(lambda: live.plugins["a"].deaths == [1, 2])
        await until(lambda: reimu.id in live.service.links["s"].mirror.maids)
        assert "deaths: 2" in (await live.ask("turn", chat="c", message=""))["text"]
