import errno
import json
import ssl
import sys

import pytest
import trio
import trustme

from bridge.base.errors import Unavailable
from bridge.base.events import StateChanged
from bridge.doors.http import events
from bridge.doors.http import server as http_server
from bridge.doors.http.app import App
from bridge.maids import streams
from tests.support.http import CLIENTS, client, http_daemon, http_section
from tests.support.live import live_daemon
from tests.support.rig import ALEX, REIMU, outcome, until

SWITCH = f"/v1/maids/{REIMU}/tools/switch_work_task"
FARM = {"task_id": "farm"}
SIT_LATER = {"tool": "switch_sit", "args": {"sit": True}, "when": "2h"}
NOSY = """
from bridge.plugins import Plugin
plugin = Plugin(name="Nosy", module_name="nosy", allow_sleep=True)

@plugin.mount_prompt_inject_method(name="names")
async def names(ctx):
    return " ".join(maid.name for maid in ctx.maids)
"""
OK, BAD, NO, GONE = 200, 400, 403, 404
# The route, its body, and the status for: control, read, by-server, by-owner.
TABLE = [
    ("GET /v1/status", None, (OK, OK, OK, OK)),
    ("GET /v1/maids", None, (OK, OK, OK, OK)),
    ("GET /v1/maids/{maid}", None, (OK, OK, GONE, GONE)),
    ("GET /v1/maids/{maid}/context", None, (OK, OK, GONE, GONE)),
    ("GET /v1/maids/{maid}/context/{category}", None, (OK, OK, GONE, GONE)),
    ("GET /v1/maids/{maid}/tools", None, (OK, OK, GONE, GONE)),
    ("POST /v1/maids/{maid}/tools/{tool}", FARM, (OK, NO, GONE, GONE)),
    ("POST /v1/chats/{chat}/wake", {"plugin": "nosy", "turns": 9}, (OK, OK, OK, OK)),
    ("POST /v1/chats/{chat}/turn", {"message": ""}, (OK, OK, OK, OK)),
    ("POST /v1/chats/{chat}/turn", {"message": "", "maid": "hIDDEN"}, (OK, OK, GONE, GONE)),
    ("GET /v1/chats/{chat}/maids", None, (OK, OK, OK, OK)),
    ("PUT /v1/chats/{chat}/maids", {"maid": "hIDDEN"}, (OK, OK, GONE, GONE)),
    ("PUT /v1/chats/{chat}/maids", {"owner": "Alex"}, (OK, OK, OK, NO)),
    ("PUT /v1/chats/{chat}/maids", {"maid": REIMU, "access": "control"}, (OK, NO, OK, OK)),
    ("DELETE /v1/chats/{chat}/maids?maid=hIDDEN", None, (OK, OK, GONE, GONE)),
    ("HEAD /v1/events?maid=hIDDEN", None, (OK, OK, GONE, GONE)),
    ("GET /v1/roster", None, (OK, OK, OK, OK)),
    ("GET /v1/roster?chat=c", None, (OK, OK, OK, OK)),
    ("GET /v1/tools?portable=true", None, (OK, OK, OK, OK)),
    ("POST /v1/chats/{chat}/tools/{tool}?maid=" + REIMU, FARM, (OK, NO, OK, OK)),
    ("POST /v1/calls", {"tool": "switch_sit", "maids": ["hIDDEN"]}, (OK, OK, GONE, GONE)),
    ("POST /v1/calls", {"tool": "switch_sit", "owner": "Alex"}, (OK, OK, OK, GONE)),
    ("POST /v1/say", {"text": "hello", "maid": "hIDDEN"}, (OK, NO, GONE, GONE)),
    ("POST /v1/decline", {"reply_to": 1, "reason": "busy"}, (OK, NO, OK, OK)),
    ("POST /v1/pair", {"chat": "c", "account": "qq:1", "player": "Alex"}, (OK, NO, OK, OK)),
    ("POST /v1/unpair", {"player": "Alex"}, (GONE, NO, GONE, GONE)),
    ("GET /v1/pairings", None, (OK, OK, OK, OK)),
    ("GET /v1/model/tools?chat=c&brief=true", None, (OK, OK, OK, OK)),
    ("POST /v1/model/calls", {"tool": "get_roster", "args": {"containing": "torch"}}, (OK, OK, OK, OK)),
    ("POST /v1/model/calls", {"tool": "list_maids", "chat": "c"}, (OK, OK, OK, OK)),
    ("POST /v1/model/calls", {"tool": "get_context", "args": {"owner": "Alex"}}, (OK, OK, OK, OK)),
    ("GET /v1/history", None, (OK, OK, OK, OK)),
    ("GET /v1/history?owner=Alex&after=0", None, (OK, OK, OK, OK)),
    ("GET /v1/history?maid=hIDDEN", None, (OK, OK, GONE, GONE)),
    ("HEAD /v1/history/stream?maid=hIDDEN", None, (OK, OK, GONE, GONE)),
    ("GET /v1/report", None, (OK, OK, OK, OK)),
    ("GET /v1/report?maid=hIDDEN", None, (OK, OK, GONE, GONE)),
    ("GET /v1/orders", None, (OK, OK, OK, OK)),
    ("GET /v1/orders?maid=hIDDEN", None, (OK, OK, GONE, GONE)),
    ("POST /v1/cancel", {"order": 1}, (OK, NO, GONE, GONE)),
    ("POST /v1/chats/{chat}/confirm", {"player": "Alex"}, (GONE, NO, GONE, GONE)),
    ("POST /v1/forget", {"maid": "hIDDEN", "player": "Alex"}, (BAD, NO, GONE, GONE)),
    ("POST /v1/forget", {"world": "secret", "admin": True}, (BAD, NO, GONE, NO)),
    ("POST /v1/forget", {"talk": True, "player": "Alex"}, (OK, NO, OK, NO)),
    ("POST /v1/bot", {"language": "en"}, (OK, OK, OK, OK)),
    ("PUT /v1/chats/{chat}/settings", {"alerts": "text"}, (OK, OK, OK, OK)),
    ("HEAD /v1/outbox", None, (OK, OK, OK, OK)),
    ("POST /v1/outbox/{id}", {"outcome": "sent"}, (OK, OK, OK, OK)),
    ("POST /v1/outbox/{id}/retold", {"text": "News!"}, (GONE, GONE, GONE, GONE)),
    *(
        ("POST /v1/chats/{chat}/command", {"line": line, "account": "qq:1", "admin": True}, (OK, OK, OK, OK))
        for line in ("list", "status", "bindings", "orders", "history", "bind hIDD", "sit all")
    ),
    ("GET /metrics", None, (OK, OK, NO, NO)),
]


@pytest.mark.parametrize("token", [*CLIENTS, "wrong", None])
async def test_every_route_against_every_kind_of_client(folder, nursery, token):
    (folder / "nosy.py").write_text(NOSY)
    async with http_daemon(folder, nursery, more='[plugins]\nload = "nosy.py"\n') as live:
        await live.switch("idle", "Hidden")
        await live.ask("call", maid="Hidden", **SIT_LATER)
        await live.ask("bind", chat=f"{token}/c", maid="Hidden")
        await live.ask("bind", chat=f"{token}/c", maid=REIMU, access="control")
        async with client(live, token) as http:
            for route, body, statuses in TABLE:
                path = route.format(
                    maid="hIDDEN", category="status", tool="switch_work_task", chat="c", id=99
                )
                response = await http.request(*path.split(), json=body)
                assert response.status_code == dict(zip(CLIENTS, statuses, strict=True)).get(token, 401), (
                    route
                )
                if token not in ("control", "read"):
                    assert "Hidden" not in response.text and live.hidden.id[:8] not in response.text, route
            assert (await http.get("/healthz")).status_code == 200
            if token not in CLIENTS:
                assert (await http.post("/mcp")).status_code == 401


@pytest.mark.parametrize("token", ["read", "by-server", "by-owner"])
async def test_a_client_with_fewer_rights_changes_nothing_that_is_not_its_own(folder, nursery, token):
    async def state():
        settings = await live.ask("chat_settings", chat="control/c")
        rows = [await live.ask(each) for each in ("orders", "pairings")]
        return (
            settings,
            rows[0]["text"].count("Hidden"),
            rows[1],
            await live.ask("bindings", chat="control/c"),
        )

    async with http_daemon(folder, nursery) as live, client(live, token) as http:
        async with client(live, "control") as bot:
            await bot.post("/v1/bot", json={"players": {"qq:1": "Alex"}})
        await live.ask("call", maid="Hidden", **SIT_LATER)
        await live.ask("bind", chat="control/c", maid="Hidden")
        await live.ask("bind", chat=f"{token}/c", maid="Hidden", access="control")
        live.service.outbox.post("control/c", "Hidden has news")
        item, _ = live.service.outbox.take_post("control/")
        before, as_alex = await state(), {"player": "Alex", "private": True}
        code = (await live.ask("forget", talk=True, **as_alex))["confirm"]
        typed = {"account": "qq:2", "admin": True}
        for verb, path, body in [
            ("POST", "/v1/bot", {"players": {"qq:2": "Alex"}}),
            ("POST", "/v1/cancel", {"order": 1, "chat": "c"} | as_alex),
            ("POST", "/v1/forget", {"talk": True, "confirm": code} | as_alex),
            ("POST", f"/v1/outbox/{item}/retold", {"text": ""}),
            ("POST", f"/v1/outbox/{item}", {"outcome": "sent"}),
            ("PUT", "/v1/chats/control%2Fc/settings", {"alerts": "agent"}),
            ("POST", "/v1/chats/c/command", typed | {"line": "cancel 1"}),
            ("POST", "/v1/chats/c/command", typed | {"line": "sit hIDDEN"}),
            ("POST", "/v1/chats/c/command", typed | {"line": "at 1h sit hIDDEN"}),
        ]:
            response = await http.request(verb, path, json=body)
            assert "has news" not in response.text and '"done":true' not in response.text, path
            assert token == "read" or "Hidden" not in response.text, path
        await http.post("/v1/bot", json={})
        assert await state() == before and not live.hidden.sitting
        assert live.service.outbox.handed_post(live.service.client_of("control/"), item)
        assert [each["client"] for each in (await http.get("/v1/status")).json()["bots"]] == [token]


async def test_the_table_and_the_openapi_document_have_every_route(folder):
    async with live_daemon(folder, http_section({"read": ""})) as live:
        live.url = f"http://{live.service.addresses['http']}"
        async with client(live, None) as http:
            paths = (await http.get("/openapi.json")).json()["paths"]
        routed = {f"{verb} {each.path}" for each in App(live.service, None).routes for verb in each.methods}
    documented = {f"{verb.upper()} {path}" for path in paths for verb in paths[path]}
    assert documented == {each for each in routed if not each.startswith("HEAD")}
    tested = {route.replace("HEAD", "GET").partition("?")[0] for route, _, _ in TABLE}
    assert documented - tested == {"GET /healthz", "GET /openapi.json", "POST /mcp"}


async def test_an_outcome_is_200_and_is_counted_and_limited(folder, nursery):
    clients = {"bot": 'access = "control"\nburst = 2\ncommands_per_second = 0.01'}
    async with http_daemon(folder, nursery, clients) as live, client(live, "bot") as http:
        done, invalid, limited = [await http.post(SWITCH, json=body) for body in (FARM, {}, FARM)]
        assert outcome(done.json()) == ("OK", "Switched to task touhou_little_maid:farm")
        assert (invalid.status_code, invalid.json()["code"]) == (200, "INVALID")
        assert limited.status_code == 429 and int(limited.headers["Retry-After"]) > 0
        metrics = (await http.get("/metrics")).text
        assert 'maidlink_commands_total{outcome="OK",server="s"} 1.0' in metrics
        assert 'maidlink_link_state{server="s",state="live"} 1.0' in metrics and REIMU not in metrics


async def test_chats_are_a_clients_own_and_may_hold_a_slash(folder, nursery):
    async with (
        http_daemon(folder, nursery) as live,
        client(live, "read") as one,
        client(live, "control") as two,
    ):
        await one.put("/v1/chats/a%2Fb/maids?server=s", json={"maid": REIMU})
        assert (await two.get("/v1/chats/a%2Fb/maids")).json() == []
        assert [each["chat"] for each in await live.ask("bindings")] == ["read/a/b"]


async def test_errors_are_json_that_names_the_cause(folder, nursery, monkeypatch):
    async def chunks(size, pause=0):
        yield b" " * size
        await trio.sleep(pause)

    async with http_daemon(folder, nursery) as live, client(live, "control") as http:
        for verb, path, body, status, says in [
            ("POST", SWITCH, b"{", 400, "not JSON"),
            ("POST", SWITCH, b"[]", 400, "must be a JSON object"),
            ("POST", SWITCH + "?timeout=nan", b"", 400, "timeout. Expected `float` >= 0.01"),
            ("POST", SWITCH + "?chat=c", b"", 403, "not bound"),
            ("GET", "/v1/maids?sever=s", b"", 400, "no param 'sever'"),
            ("GET", "/v2", b"", 404, "no such route"),
            ("GET", SWITCH, b"", 405, "takes POST"),
            ("POST", SWITCH, b" " * (2**20 + 1), 413, "larger than 1 MiB"),
            ("POST", SWITCH, chunks(2**20 + 1), 413, "larger than 1 MiB"),
        ]:
            response = await http.request(verb, path, content=body)
            assert response.status_code == status and says in response.json()["error"]["message"]
            if status == 413 or body in (
                b"",
                b"[]",
            ):  # After a body that was not read, no request may follow.
                assert (response.headers.get("connection") == "close") == (status == 413)


async def read_events(lines):
    async for line in lines:
        if line.startswith("data: "):
            yield json.loads(line[6:])


@pytest.mark.parametrize("token", ["by-server", "by-owner"])
async def test_a_stream_shows_only_what_the_client_sees_and_ends_when_it_is_revoked(folder, nursery, token):
    async with (
        http_daemon(folder, nursery) as live,
        client(live, token) as http,
        http.stream("GET", "/v1/events?keys=work_task") as response,
    ):
        await live.switch("farm", "Hidden")
        await live.switch("farm")
        seen = []
        async for event in read_events(response.aiter_lines()):
            seen.append((event["type"], event.get("maid")))
            if event["type"] == "command":
                await live.reload(live.games + http_section({"new": ""}))
        reimu = live.game.maids[0].id
        assert seen == [("change", reimu), ("command", reimu), ("closed", None)]
        assert event["data"]["kind"] == "unauthorized" and (await http.get("/v1/status")).status_code == 401
        assert (await http.get("/v1/status", headers={"Authorization": "Bearer new"})).status_code == 200


async def test_keep_alives_and_a_reader_that_falls_behind(folder, nursery, monkeypatch):
    monkeypatch.setattr(events, "KEEP_ALIVE", 0.02)
    monkeypatch.setattr(events, "CHECK_ACCESS_EVERY", 0.01)
    async with (
        http_daemon(folder, nursery) as live,
        client(live, "read") as http,
        http.stream("GET", "/v1/events?keys=none") as response,
    ):
        lines = response.aiter_lines()
        while await anext(lines) != ": keep-alive":
            pass
        monkeypatch.setattr(streams, "MAX_QUEUED_BYTES", 3000)
        for _ in range(20):
            live.service.events.publish(StateChanged("s", 0, "stale", "live"))
        assert [event["data"]["kind"] async for event in read_events(lines)] == ["too_slow"]
        await until(lambda: not live.service.streams.open)


async def test_an_owner_that_is_unknown_shows_nothing(folder, nursery):
    clients = {"bot": 'owners = ["Nobody"]', "other": f'owners = ["{ALEX}"]'}
    async with http_daemon(folder, nursery, clients) as live:
        for token, maids in (("bot", 0), ("other", 2)):
            async with client(live, token) as http:
                assert len((await http.get("/v1/maids")).json()) == maids


async def test_tls_on_an_address_that_comes_late(folder, monkeypatch):
    async def not_yet(address):
        raise Unavailable("no such address", errno=errno.EADDRNOTAVAIL)

    ca, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    ca.configure_trust(context)
    ca.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "cert.pem")
    real = http_server.open_listeners
    monkeypatch.setattr(http_server, "BIND_EVERY", 0.01)
    monkeypatch.setattr(http_server, "open_listeners", not_yet)
    async with live_daemon(folder, http_section({"read": ""}, 'cert_file = "cert.pem"')) as live:
        assert (await (await live.connect()).raw(b"status"))["result"]["http"] is None
        monkeypatch.setattr(http_server, "open_listeners", real)
        await until(lambda: live.service.addresses["http"])
        live.url = f"https://{live.service.addresses['http']}"
        async with client(live, "read", verify=context) as http:
            assert (await http.get("/v1/maids")).json() == []


async def test_without_http_in_the_config_nothing_of_it_is_imported():
    code = "import sys, bridge.app.daemon.daemon; print({*sys.modules} & {'starlette', 'hypercorn', 'mcp'})"
    assert (
        await trio.run_process([sys.executable, "-c", code], capture_stdout=True)
    ).stdout.strip() == b"set()"
