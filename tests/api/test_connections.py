"""What one connection or one client can hold of the daemon's ports."""

import json
import socket
from contextlib import asynccontextmanager, suppress

import h2.connection
import pytest
import trio

from bridge.base.config.address import Address
from bridge.base.config.settings import ServerConfig
from bridge.doors.http import app, connection, quota, routes
from bridge.doors.http import server as http_server
from bridge.game.transport import accept
from bridge.game.transport.dial import dial
from tests.support.http import client, http_section
from tests.support.live import TOKEN, live_daemon
from tests.support.process import daemon_process
from tests.support.rig import Script, maid, until

CONFIG = f'[servers.s]\ntoken = "{TOKEN}"\n[listen]\naddress = "0"\n' + http_section({"one": "", "two": ""})
H2_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
BIG = "/v1/maids?keys=hp"


@asynccontextmanager
async def daemon(folder, big=False):
    """With `big`, the reply to `BIG` has 8 MB, which is more than the system buffers."""
    async with live_daemon(folder, CONFIG) as live:
        live.url = f"http://{live.service.addresses['http']}"
        live.mod = ServerConfig("mod", f"ws://{live.service.addresses['listen']}/s", TOKEN)
        if big:
            async with dial(live.mod) as wire:
                await (script := Script(wire)).sync({})
                for seq in (2, 3, 4, 5):
                    maids = {f"{seq}-{n}": maid(hp="x" * 16_000) for n in range(125)}
                    await script.send("delta", seq=seq, tick=seq, add=maids)
                await until(lambda: live.status()["maids"] == 500)
        with trio.fail_after(60):
            yield live


async def connect(live, data=b"", port="http"):
    sock = trio.socket.socket()
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16 * 1024)
    await sock.connect(("127.0.0.1", int(live.service.addresses[port].rpartition(":")[2])))
    await (stream := trio.SocketStream(sock)).send_all(data)
    return stream


def head(path, token="one", verb="GET", more=""):
    return f"{verb} {path} HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer {token}\r\n{more}\r\n".encode()


async def rest_of(stream):
    """All that comes until the daemon closes the connection."""
    received = bytearray()
    with suppress(trio.BrokenResourceError):
        async for data in stream:
            received += data
    return received


async def is_served(live, token="two"):
    async with client(live, token) as http:
        return (await http.get("/v1/status")).status_code == 200


def tasks_of_connections():
    def below(task):
        yield task
        for nursery in task.child_nurseries:
            for child in nursery.child_tasks:
                yield from below(child)

    return sum("_run_handler" in task.name for task in below(trio.lowlevel.current_root_task()))


async def test_a_connection_that_the_client_has_closed_is_over_at_once(folder, monkeypatch):
    monkeypatch.setattr(connection, "IDLE_TIMEOUT", 1000)
    async with daemon(folder) as live:
        for _ in range(http_server.MAX_CONNECTIONS + 20):
            async with await connect(live, head("/v1/maids")) as stream:
                assert (await stream.receive_some()).startswith(b"HTTP/1.1 200")
                await until(tasks_of_connections)
        await until(lambda: not tasks_of_connections())


async def test_a_client_that_closes_only_its_own_half_gets_its_reply(folder):
    async with daemon(folder) as live:
        await (stream := await connect(live, head("/v1/maids"))).send_eof()
        assert (await rest_of(stream)).endswith(b"\r\n\r\n[]")


@pytest.mark.parametrize("data", [b"", b"GET /healthz HT", H2_PREFACE, head("/healthz"), head("/", "wrong")])
async def test_connections_without_a_token_keep_no_client_out(folder, monkeypatch, data):
    monkeypatch.setattr(http_server, "MAX_CONNECTIONS", 8)
    monkeypatch.setattr(connection, "IDLE_TIMEOUT", 1000)
    async with daemon(folder) as live:
        idle_client = await connect(live, head("/v1/maids", verb="HEAD"))
        await idle_client.receive_some()
        strangers = [await connect(live, data) for _ in range(30)]
        assert await is_served(live)
        await rest_of(strangers[0])
        await idle_client.send_all(head("/v1/maids", more="Connection: close\r\n"))
        assert (await rest_of(idle_client)).endswith(b"[]")
        await until(lambda: tasks_of_connections() <= 8)


@pytest.mark.parametrize("data", [b"", b"GET /s HT", H2_PREFACE])
async def test_connections_without_a_token_keep_no_mod_out(folder, monkeypatch, data):
    monkeypatch.setattr(accept, "MAX_CONNECTIONS", 8)
    monkeypatch.setattr(accept, "HANDSHAKE_TIMEOUT", 1000)
    async with daemon(folder) as live:
        strangers = [await connect(live, data, "listen") for _ in range(20)]
        async with dial(live.mod) as wire:
            await (script := Script(wire)).sync({})
            strangers += [await connect(live, data, "listen") for _ in range(20)]
            await rest_of(strangers[20])
            await script.send("delta", seq=2, tick=1, add={"a": maid()})
            await until(lambda: live.status()["maids"] == 1)


async def test_nothing_stays_of_a_mod_that_is_dropped_with_frames_unread(nursery):
    """websockets' reader pauses on a full queue. `_Connection` in accept.py ends it."""

    async def reads_one(wire, request):
        await wire.recv()

    upgrade = (
        "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
        f"Sec-WebSocket-Key: {'A' * 22}==\r\nSec-WebSocket-Protocol: maidlink.v1\r\n"
    )
    listeners = await accept.open_listeners(Address("127.0.0.1", 0))
    nursery.start_soon(accept.serve_websockets, listeners, reads_one)
    stream = await trio.open_tcp_stream("127.0.0.1", accept.bound_address(listeners).port)
    await stream.send_all(head("/s", more=upgrade))
    assert (await stream.receive_some()).startswith(b"HTTP/1.1 101")
    await stream.send_all(b"\x82\x81\0\0\0\0x" * 50)  # Binary messages of one byte.
    await rest_of(stream)
    await until(lambda: not tasks_of_connections(), within=10)


@pytest.fixture
def made(monkeypatch):
    """Gains an entry for each JSON reply that is made."""
    made, dump_bytes = [], app.dump_bytes
    monkeypatch.setattr(app, "dump_bytes", lambda value: made.append(1) or dump_bytes(value))
    return made


async def test_requests_pipelined_on_a_connection_that_breaks_are_not_served(folder, made):
    async with daemon(folder, big=True) as live:
        async with await connect(live, head(BIG) * 10) as stream:
            await stream.receive_some(1)
        await until(lambda: not tasks_of_connections())
    assert len(made) == 1


async def test_idle_connections_of_clients_make_room_and_busy_ones_do_not(folder, monkeypatch, caplog):
    monkeypatch.setattr(http_server, "MAX_CONNECTIONS", 4)
    async with daemon(folder) as live:
        held = []
        for path in ["/v1/maids"] * 4 + ["/v1/events"] * 4:
            held.append(await connect(live, head(path)))
            assert (await held[-1].receive_some()).startswith(b"HTTP/1.1 200")
        assert await rest_of(await connect(live)) == b"" and "refused a connection" in caplog.text


async def test_one_client_cannot_take_every_connection(folder, monkeypatch):
    assert quota.MAX_REQUESTS < http_server.MAX_CONNECTIONS
    monkeypatch.setattr(quota, "MAX_REQUESTS", 2)
    async with daemon(folder) as live:
        held = []
        for status in (b"200", b"200", b"503"):
            held.append(await connect(live, head("/v1/events")))
            assert (await held[-1].receive_some()).split()[1] == status
        assert await is_served(live, "two")
        await held[0].aclose()
        while not await is_served(live, "one"):
            await trio.sleep(0.01)


async def test_slow_connections_are_dropped(folder, monkeypatch):
    monkeypatch.setattr(connection, "IDLE_TIMEOUT", 0.5)
    monkeypatch.setattr(routes, "BODY_TIMEOUT", 1)
    async with daemon(folder) as live:
        streams = [await connect(live, data) for data in (b"", b"GET /healthz HT", H2_PREFACE)]
        body = await connect(live, head("/v1/chats/c/turn", verb="POST", more="Content-Length: 9\r\n") + b"{")
        for stream in streams:
            await rest_of(stream)
        assert (await rest_of(body)).startswith(b"HTTP/1.1 408")


def over_http2(path):
    """The request of a client that never widens its window, so that it takes only 64 KiB of the reply."""
    (peer := h2.connection.H2Connection()).initiate_connection()
    headers = {":method": "GET", ":path": path, ":scheme": "http", ":authority": "h"}
    peer.send_headers(1, [*headers.items(), ("authorization", "Bearer one")], end_stream=True)
    return peer.data_to_send()


@pytest.mark.parametrize("request_of", [head, over_http2])
async def test_a_client_that_stops_reading_is_dropped(folder, monkeypatch, request_of):
    monkeypatch.setattr(connection, "WRITE_TIMEOUT", 0.5)
    monkeypatch.setattr(connection, "IDLE_TIMEOUT", 1000)
    async with daemon(folder, big=True) as live:
        stream = await connect(live, request_of(BIG))
        await stream.receive_some(1)
        await until(lambda: not tasks_of_connections())
        assert len(await rest_of(stream)) < 8_000_000


async def test_reads_wait_behind_unread_replies_and_all_arrive_whole(folder, made):
    async def read(stream):
        assert len(json.loads((await rest_of(stream)).partition(b"\r\n\r\n")[2])) == 500

    async with daemon(folder, big=True) as live, trio.open_nursery() as nursery:
        streams = [await connect(live) for _ in range(10)]
        for stream in streams:
            await stream.send_all(head(BIG, more="Connection: close\r\n"))
        await until(lambda: made)
        assert await is_served(live, "two")
        assert len(made) <= 4
        for stream in streams:
            nursery.start_soon(read, stream)


async def test_past_the_bound_on_unread_replies_the_stalled_are_dropped(folder, monkeypatch, caplog):
    monkeypatch.setattr(quota, "WAIT_AT_BYTES", 10**9)  # As for a POST, which does not wait.
    async with daemon(folder, big=True) as live:
        streams = []
        for _ in range(8):
            streams.append(await connect(live, head(BIG, more="Connection: close\r\n")))
            await streams[-1].receive_some(1)
            await trio.sleep(0.1)
        whole = [len(await rest_of(stream)) > 8_000_000 for stream in streams]
    assert sum(whole) == 4 and whole[-1] and "leaves its replies unread" in caplog.text


async def test_a_wrong_token_is_logged_once_and_a_pasted_bearer_is_forgiven(folder):
    async with daemon_process(folder, CONFIG) as process:
        process.url = f"http://{(await process.ask('status'))['http']}"
        assert [await is_served(process, "hunter22") for _ in range(5)] == [False] * 5
        assert await is_served(process, "Bearer one")
        assert process.log.count("refused a token") == 1 and "hunter22" not in process.log
