import json
import socket

import pytest
import trio
from hypothesis import given, settings

from bridge.base.errors import Unavailable
from bridge.base.methods import METHODS
from bridge.doors.debug import _Connection
from tests.support.live import TOKEN, Lines, live_daemon, server, start_game
from tests.support.rig import REIMU, game_rig, until
from tests.support.strategies import damaged


@pytest.mark.parametrize(
    ("line", "code", "kind", "says"),
    [
        (b"{oops", -32700, "invalid", "not JSON"),
        (b'"\xff"', -32700, "invalid", "not UTF-8"),
        (b"[" * 100_000, -32700, "invalid", "nested too deep"),
        (b'{"id": NaN}', -32700, "invalid", "not a finite number"),
        (b"[1]", -32600, "invalid", "one JSON object"),
        (b"x" * (3 * 1024 * 1024), -32600, "too_large", "longer than 1 MiB"),
        (b"stats", -32601, "not_found", "there are: "),
        (b"context", -32602, "invalid", "needs the param maid"),
        (b'{"id":1,"method":"maid","params":["a"]}', -32602, "invalid", "by name"),
        (
            b'{"id":1,"method":"maid","params":{"maid":1}}',
            -32602,
            "invalid",
            "maid. Expected `str`, got `int`",
        ),
        (b'{"id":1,"method":"maid","params":{"made":"a"}}', -32602, "invalid", "no param 'made'"),
        (b'{"id":1,"method":"maid","params":{"maid":"\\ud800"}}', -32700, "invalid", "not JSON"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_a_bad_line_is_explained_and_the_next_is_served(folder, line, code, kind, says):
    async with live_daemon(folder) as live:
        lines = await live.connect()
        error = (await lines.raw(line))["error"]
        assert (error["code"], error["data"]["kind"]) == (code, kind) and says in error["message"]
        assert [each["method"] for each in (await lines.raw(b"help\r"))["result"]] == list(METHODS)


REQUESTS = [
    {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    for method, params in {
        "call": {"maid": REIMU, "tool": "switch_sit", "args": {"sit": True}, "timeout": 1, "player": "Steve"},
        "turn": {"chat": "c", "message": "hi", "maid": REIMU},
        "bind": {"chat": "c", "owner": "Steve", "access": "control"},
        "maids": {"server": "s", "keys": ["healthy"]},
        "query": {"maid": REIMU, "category": "equipment"},
        "wake": {"chat": "c", "plugin": "p", "turns": 1},
    }.items()
]


@settings(max_examples=200)
@given(request=damaged(REQUESTS))
def test_a_damaged_request_gets_a_result_or_a_clear_error(request):
    async def main():
        ours, theirs = map(trio.SocketStream, trio.socket.socketpair())
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_Connection((await game_rig(nursery)).service, theirs).run)
            reply = await Lines(ours).raw(json.dumps({"id": 1} | request).encode())
            nursery.cancel_scope.cancel()
        assert "result" in reply or reply["error"]["data"]["kind"] != "internal"

    trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0))


async def test_a_read_passes_a_call_that_waits(folder, nursery):
    game = await start_game(nursery)
    async with live_daemon(folder, server(game.url)) as live:
        await live.live()
        lines = await live.connect()
        game.stall(60)
        await lines.send("call", "slow", maid=REIMU, tool="switch_sit", args={"sit": True}, timeout=30)
        await lines.send("context", "quick", maid=REIMU)
        assert (await lines.read())["id"] == "quick"
        game.stall(0)
        assert (await lines.read())["result"]["code"] == "OK"


async def test_trace_shows_both_ways_and_ends_with_its_reader(folder, nursery):
    game = await start_game(nursery)
    async with live_daemon(folder, server(game.url)) as live:
        await live.live()
        lines, seen = await live.connect(), []
        await lines.send("trace", server="s")
        await lines.read()
        await live.ask("resync", server="s")
        while ("in", "snapshot") not in seen:
            data = (await lines.read())["params"]["data"]
            seen.append((data["direction"], data["frame"]["type"]))
            assert TOKEN not in json.dumps(data)
        assert ("out", "resync") in seen
        await lines.stream.aclose()
        await until(lambda: not live.service.streams.open)


@pytest.mark.skipif(not hasattr(socket, "AF_UNIX"), reason="tests/windows has the same for Windows")
async def test_a_stale_socket_is_taken_over_and_one_in_use_is_not(folder):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(folder / "s"))
    async with live_daemon(folder) as live:
        with pytest.raises(Unavailable, match="another daemon is already running"):
            async with live_daemon(folder):
                pass
        assert (folder / "s").stat().st_mode & 0o777 == 0o660
        assert "result" in await (await live.connect()).raw(b"status")
    assert not (folder / "s").exists()


async def test_a_file_in_the_sockets_place_is_kept(folder):
    (folder / "s").write_text("mine")
    with pytest.raises(Unavailable, match="is not a socket"):
        async with live_daemon(folder):
            pass
    assert (folder / "s").read_text() == "mine"


async def test_replies_stay_whole_and_in_order_for_a_client_that_reads_late(folder):
    async with live_daemon(folder) as live, trio.open_nursery() as nursery:
        lines = await live.connect()

        async def send():
            for id in range(20):
                await lines.send("turn", id, chat="c", message=str(id % 10) * 300_000)
            await lines.stream.send_all(b"status")  # With no line end.
            await lines.stream.send_eof()

        nursery.start_soon(send)
        await trio.sleep(0.1)
        for id in range(20):
            assert (await lines.read())["result"]["text"] == str(id % 10) * 300_000
        assert "servers" in (await lines.read())["result"]


async def test_calls_on_one_connection_reach_the_game_in_order(folder, nursery):
    game = await start_game(nursery)
    async with live_daemon(folder, server(game.url)) as live:
        await live.live()
        lines, tasks = await live.connect(), ["farm", "melon"] * 50
        params = ({"maid": REIMU, "tool": "switch_work_task", "args": {"task_id": task}} for task in tasks)
        requests = (json.dumps({"id": 1, "method": "call", "params": each}) for each in params)
        await lines.stream.send_all("\n".join([*requests, ""]).encode())
        assert {(await lines.read())["result"]["code"] for _ in tasks} == {"OK"}  # Else one is NO_CHANGE.
        assert game.maids[0].task.endswith("melon")


async def test_requests_that_come_while_commands_wait_pass_them(folder, nursery):
    game = await start_game(nursery)
    async with live_daemon(folder, server(game.url)) as live:
        await live.live()
        lines, sit = await live.connect(), {"maid": REIMU, "tool": "switch_sit", "timeout": 30}
        game.stall(60)
        for id in range(3):
            await lines.send("call", id=f"waits {id}", args={"sit": True}, **sit)
            await trio.sleep(0.01)
            await lines.send("call", id="is refused", args={}, **sit)
            await lines.send("status", id=id)
            assert {(await lines.read())["id"] for _ in range(2)} == {"is refused", id}
        await lines.stream.send_eof()
        game.stall(0)
        assert {(await lines.read())["id"] for _ in range(3)} == {f"waits {id}" for id in range(3)}
        with trio.fail_after(20):
            assert await lines.stream.receive_some() == b""
