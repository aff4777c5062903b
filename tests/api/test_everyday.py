"""A group's everyday questions, over MCP and HTTP, on both dialects."""

import json
from contextlib import asynccontextmanager

import pytest
import trio
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.api.test_mcp import use
from tests.support.http import client, http_section
from tests.support.live import live_daemon, server, start_game
from tests.support.process import daemon_process
from tests.support.rig import CIRNO, REIMU, SAKUYA, TLM, until

both_dialects = pytest.mark.parametrize("dialect", ["native", "maidbridge"])
CLIENTS = {"bot": 'access = "control"', "alex": 'access = "control"\nowners = ["Alex"]'}


@asynccontextmanager
async def group(folder, nursery, dialect, token="bot"):
    game = await start_game(nursery, dialect)
    game.maids[1].health = 3.0
    async with live_daemon(folder, server(game.url) + http_section(CLIENTS)) as live:
        await live.live()
        live.game, live.url = game, f"http://{live.service.addresses['http']}"
        async with client(live, token) as http:
            yield live, http


async def kill_and_revive(live, maid):
    old, tag = maid.id, maid.tag
    live.game.world.kill(old)
    await until(lambda: live.status()["departed"])
    yield
    live.game.world.revive(old).tag = tag  # Her owner has a new name tag at hand.
    await until(lambda: "replaced_by" in live.now("maid", maid=old))
    yield


@both_dialects
async def test_over_mcp(folder, nursery, dialect):
    async with (
        group(folder, nursery, dialect) as (live, http),
        Client(streamable_http_client(f"{live.url}/mcp", http_client=http)) as mcp,
    ):
        assert f"- Work task: {TLM}idle" in (await use(mcp, "get_context", maid="灵梦"))[0]
        assert (await use(mcp, "get_roster"))[0].splitlines()[1].startswith(f"- {SAKUYA} (Steve): 3")
        text, failed = await use(
            mcp, "command_maids", tool="switch_work_task", args={"task_id": "种地"}, owner="Steve"
        )
        assert not failed and f"- {REIMU}, {SAKUYA}: OK" in text
        text, _ = await use(
            mcp, "command_maids", tool="query_game_context", args={"category_id": "背包"}, owner="Alex"
        )
        assert text.startswith(f"{CIRNO}:\n- Main-hand item")
        text, failed = await use(mcp, "query_game_context", maid="灵梦", category_id="farm")
        assert failed and "call switch_work_task" in text
        await use(mcp, "say", maid="灵梦", text="回家吃饭了")
        await until(lambda: [each.text for each in live.game.screen.bubbles] == ["回家吃饭了"])
        assert f"{REIMU} changed task" in (await use(mcp, "get_history", within="8h"))[0]


@both_dialects
async def test_over_mcp_her_only_maid_is_the_default_after_a_revival(folder, nursery, dialect):
    async with (
        group(folder, nursery, dialect, "alex") as (live, http),
        Client(streamable_http_client(f"{live.url}/mcp", http_client=http)) as mcp,
    ):
        steps = kill_and_revive(live, live.game.maids[2])
        await anext(steps)
        where, _ = await use(mcp, "query_game_context", category_id="position")
        assert ("she died" if dialect == "native" else "may be unloaded, stored or dead") in where
        await anext(steps)
        await steps.aclose()
        assert not (await use(mcp, "switch_work_task", task_id="farming", maid="null", toolCallId="c1"))[1]
        assert len(json.loads((await use(mcp, "list_maids"))[0])) == 1


@both_dialects
async def test_over_http(folder, nursery, dialect):
    async with group(folder, nursery, dialect) as (live, http):
        await http.put("/v1/chats/群/maids", json={"owner": "Steve"})
        await http.put("/v1/chats/群/maids", json={"maid": CIRNO})
        turn = (
            await http.post("/v1/chats/群/turn", json={"message": "我的女仆带着什么", "player": "Alex"})
        ).json()
        assert (
            f"- Maid: {REIMU}\n- Owner: Steve\n" in turn["text"]
            and f"- Speaker: Alex, who owns {CIRNO}" in turn["text"]
        )
        async for _ in kill_and_revive(live, live.game.maids[2]):
            pass
        done = (
            await http.post("/v1/chats/群/tools/switch_work_task?player=Alex", json={"task_id": "种地"})
        ).json()
        assert (done["code"], done["id"]) == ("OK", live.game.maids[2].id)
        many = {"tool": "switch_sit", "args": {"sit": "true"}, "chat": "群", "player": "Steve"}
        assert [each["code"] for each in (await http.post("/v1/calls", json=many)).json()["results"]] == [
            "OK",
            "OK",
            "FORBIDDEN",
        ]
        assert (await http.get("/v1/roster?chat=群")).json()["maids"][0]["name"] == SAKUYA
        assert "revived" in (await http.get("/v1/history?chat=群&within=28800")).json()["text"]
        assert len((await http.delete(f"/v1/chats/群/maids?maid={CIRNO}")).json()) == 1


async def test_a_death_while_the_daemon_is_killed_is_streamed_once(folder, nursery):
    game, seen = await start_game(nursery), []
    config = server(game.url) + http_section(CLIENTS)
    for maid in game.maids:
        async with daemon_process(folder, config) as daemon:
            daemon.url = f"http://{(await daemon.ask('status'))['http']}"
            await daemon.live()
            await daemon.ask("call", maid=maid.id, tool="switch_sit", args={"sit": True})
            headers = {"Last-Event-ID": seen[-1][0]} if seen else {}
            async with (
                client(daemon, "bot") as http,
                http.stream(
                    "GET", "/v1/history/stream?after=0&kinds=died,command", headers=headers
                ) as response,
            ):
                with trio.fail_after(20):
                    async for line in response.aiter_lines():
                        if line.startswith("id: "):
                            id = line[4:]
                        elif line.startswith("data: "):
                            seen.append((id, json.loads(line[6:])))
                            if seen[-1][1]["kind"] == "command":
                                break
        game.world.kill(maid.id)
    assert [(entry["kind"], entry["name"]) for _, entry in seen] == [
        *[("command", REIMU), ("died", REIMU), ("command", SAKUYA), ("died", SAKUYA), ("command", CIRNO)]
    ]
    assert "killed by Zombie" in seen[1][1]["text"] and all(id == str(entry["id"]) for id, entry in seen)
