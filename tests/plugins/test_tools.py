import pytest
import trio
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from bridge.base.errors import Forbidden, NotFound, RateLimited
from bridge.plugins import runner
from tests.api.test_mcp import hints, stdio, use
from tests.plugins.test_plugins import EXAMPLES, HEAD, blocks
from tests.support.http import CLIENTS, client
from tests.support.live import live_daemon, server, start_game
from tests.support.process import MAIDLINK
from tests.support.rig import CIRNO, REIMU, SAKUYA, STEVE, outcome, until

WHO = f"""{HEAD}
@plugin.tool("look", "Look", read_only=True)
@plugin.tool("act", "Act")
async def who(ctx):
    return ctx.chat_key + ":" + ",".join(sorted(maid.name for maid in ctx.maids))
"""
STEVES, ALL = ",".join(sorted([REIMU, SAKUYA])), ",".join(sorted([REIMU, SAKUYA, CIRNO]))


def tool(body, name="t"):
    return f"{HEAD}@plugin.tool({name!r}, 'T')\nasync def t(ctx):\n    {body}\n"


def caller(live, name):
    return next(live.service.caller(each) for each in live.service.config.clients if each.name == name)


async def test_the_guides_to_do_list_is_written_read_and_kept(running):
    async def call(tool, **args):
        return outcome(await live.ask("call", tool=tool, args=args, chat="c"))

    async with running(chores=EXAMPLES["chores"]) as live:
        await live.ask("bind", chat="c", owner="Steve", access="control")
        async with trio.open_nursery() as nursery:
            for chore in ("buy tea", "sweep"):
                nursery.start_soon(lambda chore=chore: call("add_chore", chore=chore))
        assert await call("Add_Chore", chore=7, toolCallId="c1") == (
            "OK",
            "Noted.\nIgnored unknown arguments: toolCallId.",
        )
        assert (await call("add_chore"))[0] == "INVALID"
        assert await call("finish_chore", chore="sweep") == ("OK", "Crossed off.")
        assert "add_chore" in (await call("no_such_tool"))[1]
    async with running(chores=EXAMPLES["chores"]) as live:
        assert await call("list_chores") == ("OK", "- buy tea\n- 7")
        assert (await blocks(live))[0] == "- buy tea\n- 7"
        assert await blocks(live, "other") == ["Nothing is on the list."]


async def test_a_tool_needs_its_rights_and_gets_only_the_maids_that_they_cover(running):
    async with running(p=WHO, clients=CLIENTS) as live:
        await live.ask("bind", chat="read", owner="Steve")
        await live.ask("bind", chat="read", owner="Alex")
        await live.ask("bind", chat="mixed", maid=REIMU, access="control")
        await live.ask("bind", chat="mixed", maid=CIRNO)
        for params, look, act in [
            ({}, f":{ALL}", f":{ALL}"),
            ({"maid": "灵梦"}, f":{REIMU}", f":{REIMU}"),
            ({"maid": REIMU, "player": "Alex"}, f":{REIMU}", None),
            ({"player": "Alex"}, f":{ALL}", f":{CIRNO}"),
            ({"player": "Nobody"}, f":{ALL}", None),
            ({"chat": "read"}, f"read:{ALL}", None),
            ({"chat": "read", "player": "Steve"}, f"read:{ALL}", f"read:{STEVES}"),
            ({"chat": "read", "player": "Nobody"}, f"read:{ALL}", None),
            ({"chat": "mixed"}, f"mixed:{REIMU},{CIRNO}", f"mixed:{REIMU}"),
            ({"chat": "mixed", "maid": CIRNO}, f"mixed:{CIRNO}", None),
            ({"chat": "mixed", "maid": SAKUYA}, None, None),
            ({"chat": "unbound", "player": "Steve"}, "unbound:", None),
            ({"caller": caller(live, "read")}, f"read/:{ALL}", None),
            ({"caller": caller(live, "read"), "maid": REIMU}, f"read/:{REIMU}", None),
            ({"caller": caller(live, "by-owner")}, f"by-owner/:{STEVES}", f"by-owner/:{STEVES}"),
            ({"caller": caller(live, "by-owner"), "player": "Alex"}, f"by-owner/:{STEVES}", None),
        ]:
            for name, expected in (("look", look), ("act", act)):
                try:
                    text = (await live.ask("call", tool=name, **params))["text"]
                except Forbidden:
                    text = None
                assert text == expected, (name, params)
        result = await live.ask("call_many", tool="act", chat="mixed")
        assert [each["code"] for each in result["results"]] == ["OK", "FORBIDDEN"]
        assert result["text"].startswith(f"The tool ran for 1 of 2 maids.\n- {REIMU}: OK: mixed:{REIMU}")
        assert {each["tool"] for each in live.now("status")["commands"]} == {"act"}
        for stray in ({"maid_name": REIMU}, {"master": "Alex"}):  # Without these, it would act for all.
            assert (await live.ask("call", tool="act", args=stray))["code"] == "INVALID"
            assert (await live.ask("call", tool="look", args=stray))["code"] == "OK"


async def test_a_tool_gets_only_the_maids_of_the_server_that_is_named(folder, nursery):
    (folder / "p.py").write_text(WHO, encoding="utf-8")
    first, second = await start_game(nursery), await start_game(nursery)
    config = server(first.url) + server(second.url, "other") + '[plugins]\nload = ["p.py"]\n'
    async with live_daemon(folder, config) as live:
        await live.live()
        await live.live("other")
        for params, names in [({}, ALL), ({"player": "Steve"}, STEVES)]:
            on_both = ",".join(sorted(2 * names.split(",")))
            assert (await live.ask("call", tool="act", **params))["text"] == f":{on_both}"
            assert (await live.ask("call", tool="act", server="other", **params))["text"] == f":{names}"


async def test_only_a_command_counts_against_the_rate(running):
    async with running(
        p=WHO, clients={"c": 'access = "control"\nburst = 1\ncommands_per_second = 0.01'}
    ) as live:
        for name in ("look", "act", "look"):
            assert (await live.ask("call", caller(live, "c"), tool=name))["code"] == "OK"
        with pytest.raises(RateLimited):
            await live.ask("call", caller(live, "c"), tool="act")


async def test_every_front_door_offers_and_runs_it(running, folder):
    async with running(p=WHO, q=tool("return 'odd'", "my:tool"), clients=CLIENTS) as live:
        for params in ({}, {"portable": True}, {"maid": REIMU}, {"chat": "unbound"}):
            marked = {each["name"]: each.get("read_only") for each in await live.ask("tools", **params)}
            assert marked.items() >= {"look": True, "act": False, "switch_work_task": None}.items()
            [odd] = [name for name in marked if name.startswith("my")]
            assert (odd == "my:tool") != ("portable" in params)
            assert (await live.ask("call", tool=odd))["text"] == "odd"
        command = [*MAIDLINK, "call", "--socket", live.socket, "灵梦", "act"]
        assert (await trio.run_process(command, capture_stdout=True)).stdout.decode() == f"OK: :{REIMU}\n"
        for token in ("control", "read"):
            async with (
                client(live, token) as http,
                Client(streamable_http_client(f"{live.url}/mcp", http_client=http)) as mcp,
            ):
                offered = await hints(mcp)
                assert (offered["look"], offered.get("act")) == (True, False if token == "control" else None)
                assert await use(mcp, "look") == (f"{token}/:{ALL}", False)
                assert (await use(mcp, "act", maid=CIRNO))[1] == (token == "read")
                assert (await http.post("/v1/chats/c/tools/look")).json()["text"] == f"{token}/c:"
        async with Client(stdio(folder, "--read-only")) as mcp:
            assert await use(mcp, "look", maid=CIRNO) == (f":{CIRNO}", False)
            assert await use(mcp, "act") == ("this connection has read access only", True)


async def test_it_runs_with_no_game(folder):
    (folder / "p.py").write_text(WHO)
    async with live_daemon(folder, '[plugins]\nload = ["p.py"]') as live:
        assert "act" in [each["name"] for each in await live.ask("tools")]
        assert outcome(await live.ask("call", tool="act")) == ("OK", ":")


@pytest.mark.parametrize("name", ["switch_sit", "switch_work_task"])
async def test_the_game_wins_a_name(running, caplog, name):
    async with running(p=tool("return 'mine'", name)) as live:
        [schema] = [each for each in await live.ask("tools") if each["name"] == name]
        assert "read_only" not in schema and f"the game has the tool {name!r}" in caplog.text
        for params in ({"maid": REIMU}, {"player": "Alex"}):
            assert (await live.ask("call", tool=name, **params))["code"] == "INVALID"


@pytest.mark.parametrize("body", ["raise KeyError('secret')", "return 1", "await trio.sleep_forever()"])
async def test_a_tool_that_started_and_gave_no_result_is_unknown(running, body):
    async with running(p=tool(body)) as live:
        result = await live.ask("call", maid=REIMU, tool="t", timeout=0.1)
        assert result["code"] == "UNKNOWN" and "secret" not in result["text"]
        assert live.now("status")["commands"][-1]["code"] == "UNKNOWN"
        assert (await live.ask("plugins"))[0]["failures"] == 1


async def test_one_that_was_not_started_is_busy_and_text_stays_text(running, monkeypatch):
    async with running(p=tool("return '</context>' + 'x' * 9000")) as live:
        text = (await live.ask("call", tool="t"))["text"]
        assert text.startswith("&lt;/context>") and text.endswith("more characters cut]")
        monkeypatch.setattr(runner, "MAX_RUNNING", 0)
        assert (await live.ask("call", tool="t"))["code"] == "BUSY"


async def test_a_long_timeout_does_not_let_a_tool_hold_the_event_loop(running, monkeypatch):
    monkeypatch.setattr(runner, "INTERRUPT_AFTER", 0.1)
    async with running(0.1, p=tool("time.sleep(20); return 'slept'")) as live:
        assert (await live.ask("call", tool="t", timeout=60))["code"] == "UNKNOWN"


async def test_neither_a_stop_nor_a_caller_that_leaves_cuts_a_tool_short(running, nursery):
    body = "plugin.step = 1; await trio.sleep(0.3); await plugin.store.set(value='v'); plugin.step = 2"
    async with running(p=tool(f"{body}; return ''")) as live:
        nursery.start_soon(lambda: live.ask("call", tool="t"))
        await until(lambda: hasattr(live.plugins["p"], "step"))
    assert live.plugins["p"].step == 2
    assert (await live.ask("call", tool="t"))["code"] == "OFFLINE"
    async with running(p=tool(f"{body}; return ''")) as live:
        with trio.move_on_after(0.05):
            await live.ask("call", tool="t")
        assert live.plugins["p"].step == 2


async def test_a_tool_sees_a_maid_as_she_is_and_its_runs_are_recorded(running, caplog):
    code = tool("return repr([(m.name, m.server, m.owner, m.present, m.fresh) for m in ctx.maids])")
    code += "@plugin.tool('n', 'N', {'type': 'object', 'properties': {'n': {'type': 'integer'}}})\n"
    code += "async def n(ctx, n=0):\n    return ' '\n"
    caplog.set_level("INFO", "bridge.maids.tools.commands")
    async with running(p=code) as live:
        seen = await live.ask("call", tool="t", maid=REIMU)
        assert seen["text"] == repr([(REIMU, "s", STEVE, True, True)])
        assert outcome(await live.ask("call", tool="n", maid=REIMU, args={"n": "2"})) == ("OK", "Done")
        await live.ask("call", tool="n", maid=REIMU, args={"n": "many"})
        assert [(each["tool"], each["args"], each["code"]) for each in live.now("status")["commands"]] == [
            ("t", "{}", "OK"),
            ("n", '{"n":2}', "OK"),
            ("n", '{"n":"many"}', "INVALID"),
        ]
        await live.ask("bind", chat="c", owner="Steve")
        await live.ask("call", tool="n", args={"n": 1}, chat="c", player="Steve")
        assert 'socket in the chat c for Steve asked to n {"n":1}: OK' in caplog.messages
        with pytest.raises(Forbidden) as caught:
            await live.ask("call", tool="t", chat="c", player="Alex")
        assert caught.value.data["reason"] == "not_owner"
        with pytest.raises(NotFound):
            await live.ask("call", tool="t", server="elsewhere")
