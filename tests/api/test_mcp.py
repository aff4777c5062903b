"""With the official client."""

import json
import sys
from contextlib import AsyncExitStack

import pytest
import trio
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from bridge.doors.mcp import http as mcp_http
from bridge.doors.mcp import server as mcp_server
from tests.support.http import client, http_daemon, http_section
from tests.support.live import live_daemon, server, start_game
from tests.support.process import MAIDLINK
from tests.support.rig import CIRNO, REIMU, TLM, until


def stdio(folder, *options):
    return StdioServerParameters(
        command=MAIDLINK[0], args=[*MAIDLINK[1:], "mcp", "--socket", str(folder / "s"), *options]
    )


async def use(mcp, tool, /, **arguments):
    result = await mcp.call_tool(tool, arguments)
    return result.content[0].text, result.is_error


async def hints(mcp):
    return {tool.name: tool.annotations.read_only_hint for tool in (await mcp.list_tools()).tools}


async def read_and_switch(mcp):
    listing, _ = await use(mcp, "list_maids")
    assert REIMU in [maid["name"] for maid in json.loads(listing)]
    assert await use(mcp, "switch_work_task", maid=REIMU, task_id="farm") == (
        f"Switched to task {TLM}farm",
        False,
    )
    assert f"- Work task: {TLM}farm" in (await use(mcp, "get_context", maid=REIMU))[0]
    assert await use(mcp, "query_game_context", maid=REIMU, category_id="effects") == (
        "- Self effects: None",
        False,
    )
    text, failed = await use(mcp, "switch_work_task", maid=REIMU, task_id="fly")
    assert failed and text.startswith("INVALID: Unknown task_id")
    text, failed = await use(mcp, "get_context")
    assert failed and "Say which maid" in text
    assert (await hints(mcp)).items() >= {"get_context": True, "teahouse_serve": False}.items()


async def test_stdio_starts_before_the_daemon_and_outlives_it(folder, nursery):
    game, notices = await start_game(nursery), []

    async def note(message):
        notices.append(getattr(message, "method", None))

    async with Client(stdio(folder), mode="legacy", message_handler=note) as mcp:
        assert "authoritative" in mcp.instructions and "switch_sit" not in await hints(mcp)
        for _ in range(2):
            text, failed = await use(mcp, "list_maids")
            assert failed and "no daemon is running" in text
            async with live_daemon(folder, server(game.url)) as live:
                await live.live()
                await until(lambda: "notifications/tools/list_changed" in notices)
                await read_and_switch(mcp)
                await live.switch("idle")


async def test_stdio_gives_talk_only_to_the_player_whose_it_is(folder, nursery):
    game = await start_game(nursery)
    async with live_daemon(folder, server(game.url)) as live:
        await live.live()
        await live.ask("say", maid=REIMU, text="the code is 4711")
        for options in (["--read-only"], ["--player", "Steve"]):
            async with Client(stdio(folder, *options)) as mcp:
                text, _ = await use(mcp, "get_history")
                assert ("4711" in text) == ("Steve" in options) != ("held back" in text)


async def test_stdio_read_only_and_with_one_maid(folder, nursery):
    game = await start_game(nursery)
    game.world.maids = {game.maids[0].id: game.maids[0]}
    async with live_daemon(folder, server(game.url)) as live, Client(stdio(folder, "--read-only")) as mcp:
        await live.live()
        reads = [
            "list_maids",
            "get_context",
            "get_roster",
            "get_history",
            "get_report",
            "get_orders",
            "query_game_context",
        ]
        assert await hints(mcp) == dict.fromkeys([*reads, "check_work"], True)
        assert not (await use(mcp, "check_work"))[1] and not (await use(mcp, "get_orders"))[1]
        assert (await use(mcp, "get_context"))[0].startswith("<context>")
        assert await use(mcp, "switch_work_task", task_id="farm") == (
            "this connection has read access only",
            True,
        )


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_http_under_any_host_and_with_each_clients_rights(folder, nursery, mode):
    async with http_daemon(folder, nursery) as live:
        for token in ("control", "read", "by-owner"):
            async with (
                client(live, token, headers={"Host": "host.docker.internal:8766"}) as http,
                Client(streamable_http_client(f"{live.url}/mcp", http_client=http), mode=mode) as mcp,
            ):
                if token == "control":
                    await read_and_switch(mcp)
                    continue
                assert ("switch_work_task" in await hints(mcp)) == (token != "read")
                assert (CIRNO in (await use(mcp, "list_maids"))[0]) == (token == "read")
                assert (await use(mcp, "switch_work_task", maid=CIRNO, task_id="farm"))[1]


async def refuses_only_unknown_tools(mcp, read_only):
    for name, advice in [("fly", ""), ("equipment", "call query_game_context")]:
        with pytest.raises(MCPError, match=f"Unknown tool '{name}'.*{advice}.*get_roster") as refused:
            await use(mcp, name, maid=REIMU)
        assert refused.value.code == -32602 and ("switch_sit" in refused.value.message) != read_only
    assert not (await use(mcp, "functions.GetRoster"))[1]
    assert not (await use(mcp, "Query-Game-Context", maid=REIMU, category_id="effects"))[1]
    text, failed = await use(mcp, "SwitchSit", maid=REIMU, sit=True)
    assert failed == read_only == ("read access only" in text)


@pytest.mark.parametrize("read_only", [False, True])
async def test_an_unknown_tool_is_an_error_of_the_protocol(folder, nursery, read_only):
    async with http_daemon(folder, nursery) as live, client(live, "read" if read_only else "control") as http:
        for mode in ("legacy", "auto"):
            async with Client(streamable_http_client(f"{live.url}/mcp", http_client=http), mode=mode) as mcp:
                await refuses_only_unknown_tools(mcp, read_only)
        async with Client(stdio(folder, *["--read-only"] * read_only)) as mcp:
            await refuses_only_unknown_tools(mcp, read_only)


async def test_http_tells_a_listener_that_the_tools_changed(folder, nursery, monkeypatch):
    monkeypatch.setattr(mcp_server, "LOOK_EVERY", 0.02)
    async with (
        http_daemon(folder, nursery) as live,
        client(live, "control") as http,
        Client(streamable_http_client(f"{live.url}/mcp", http_client=http)) as mcp,
        mcp.listen(tools_list_changed=True) as changes,
    ):
        await live.daemon._servers.apply({})
        with trio.fail_after(20):
            await anext(changes)
        assert "switch_sit" not in await hints(mcp)


async def test_listeners_with_the_same_rights_share_their_looks_at_the_tools(folder, nursery, monkeypatch):
    looks, perform = [], mcp_http.perform

    async def counted(service, caller, request):
        looks.append(caller.name)
        return await perform(service, caller, request)

    monkeypatch.setattr(mcp_http, "SHARE_FOR", 1000)
    monkeypatch.setattr(mcp_http, "perform", counted)
    async with http_daemon(folder, nursery) as live, AsyncExitStack() as stack:
        for token in ("control", "by-owner"):
            http = await stack.enter_async_context(client(live, token))
            transport = streamable_http_client(f"{live.url}/mcp", http_client=http)
            mcp = await stack.enter_async_context(Client(transport))
            for _ in range(5):
                await stack.enter_async_context(mcp.listen(tools_list_changed=True))
        assert looks == ["control", "by-owner"]
        await mcp.list_tools()  # What a client asks for itself is never old.
        assert len(looks) == 3


LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


async def test_http_forgives_a_trailing_slash_and_answers_in_a_form_that_is_accepted(folder, nursery):
    async with http_daemon(folder, nursery) as live, client(live, "read") as http:
        for path, accept, media in [
            ("/mcp/", "application/json, text/event-stream", "text/event-stream"),
            ("/mcp", "*/*", "text/event-stream"),
            ("/mcp", "text/event-stream", "text/event-stream"),
            ("/mcp", "application/json", "application/json"),
            ("/mcp/", "", "application/json"),
        ]:
            response = await http.post(path, json=LIST_TOOLS, headers={"Accept": accept})
            assert response.status_code == 200 and response.headers["content-type"].startswith(media), accept
            assert '"list_maids"' in response.text


async def test_http_checks_the_origin_and_a_reload_allows_more(folder, nursery):
    async def status(origin):
        response = await http.post("/mcp", json=LIST_TOOLS, headers={"Origin": origin})
        assert response.status_code == 200 or f"{origin} may not use /mcp" in response.text
        assert response.status_code == 200 or "http.origins" in response.text
        return response.status_code

    async with (
        http_daemon(folder, nursery) as live,
        client(live, "read", headers={"Host": "mc.example:8766"}) as http,
    ):
        for origin in (
            "http://localhost:6274",
            "http://127.0.0.1",
            "http://[::1]:3000",
            "https://mc.example",
        ):
            assert await status(origin) == 200, origin
        for origin in (
            "https://chat.example",
            "http://localhost.chat.example",
            "null",
            "http://[",
            "file://",
        ):
            assert await status(origin) == 403, origin
        await live.reload(live.games + http_section(more='origins = "https://Chat.example/"'))
        assert await status("https://chat.example") == 200
        assert await status("http://chat.example") == await status("https://chat.example:8443") == 403


async def test_without_the_extra_it_says_how_to_install_it():
    code = "import sys; sys.modules['mcp'] = None; from bridge.app.cli import main; main()"
    done = await trio.run_process([sys.executable, "-c", code, "mcp"], capture_stderr=True, check=False)
    assert done.returncode == 1 and b'uv tool install --reinstall ".[mcp]"' in done.stderr


async def test_a_browsers_preflight_passes_only_for_an_admitted_page(folder, nursery):
    asks = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    async with http_daemon(folder, nursery) as live, client(live, "read") as http:
        await live.reload(live.games + http_section(more='origins = "https://chat.example"'))
        for path in ("/mcp", "/v1/roster"):
            for origin, status in [("https://chat.example", 200), ("https://other.example", 401)]:
                response = await http.options(path, headers=asks | {"Origin": origin, "Authorization": ""})
                assert response.status_code == status
                assert (response.headers.get("access-control-allow-origin") == origin) == (status == 200)
        response = await http.post("/mcp", json=LIST_TOOLS, headers={"Origin": "https://chat.example"})
        assert response.headers["access-control-allow-origin"] == "https://chat.example"
        assert '"destructiveHint":false' in response.text and '"openWorldHint":false' in response.text


async def test_every_route_forgives_a_trailing_slash(folder, nursery):
    async with http_daemon(folder, nursery) as live, client(live, "read") as http:
        for path in ("/v1/maids/", f"/v1/maids/{REIMU}/context/", "/healthz/", "/metrics/"):
            assert (await http.get(path)).status_code == 200, path


async def test_the_journals_stream_opens_with_its_place(folder, nursery):
    async with http_daemon(folder, nursery) as live, client(live, "read") as http:
        await live.switch("farm")
        await until(lambda: live.service.journal.newest == 2)
        async with http.stream("GET", "/v1/history/stream") as response:
            assert await anext(response.aiter_text()) == ": connected\nid: 2\n\n"
