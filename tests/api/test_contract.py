"""Holds the declarations of the methods, the OpenAPI document and the daemon's answers to each other."""

import json

import jsonschema
import pytest
import trio

from bridge.base.methods import METHODS
from bridge.base.methods.declare import Stream
from bridge.doors.http import openapi
from bridge.doors.http.routes import OPERATIONS
from bridge.handlers.dispatch import HANDLERS
from tests.support.http import client, http_daemon
from tests.support.pairing import pair_in_game
from tests.support.rig import CIRNO, REIMU, STEVE, maid, script_rig, until

SLEEPER = """
from bridge.plugins import Plugin
plugin = Plugin(name="Sleeper", module_name="sleeper", allow_sleep=True)
"""
# What each operation is sent, beside its path.
REQUESTS = {
    "maids": {"params": {"keys": "healthy"}},
    "bind": {"json": {"owner": "Steve"}},
    "turn": {"json": {"message": "hello"}},
    "wake": {"json": {"plugin": "sleeper", "turns": 0}},
    "call": {"json": {"category_id": "equipment"}},
    "call_many": {"json": {"tool": "switch_sit", "args": {"sit": "?"}, "owner": "Steve"}},
    "say": {"json": {"text": "hello", "maid": REIMU}},
    "decline": {"json": {"reply_to": 1, "reason": "busy"}},
    "model_call": {"json": {"tool": "get_roster"}},
    "delivered": {"json": {"outcome": "sent"}},
    "retold": {"json": {"text": "News!"}},
    "pair": {"json": {"chat": "c", "account": "qq:2", "player": "Alex"}},
    "chat_command": {"json": {"line": "status", "account": "qq:1"}},
    "unpair": {"json": {"account": "qq:1"}},
    "unbind": {"params": {"owner": "Steve"}},
    "cancel": {"json": {"order": 1}},
    "confirm": {"json": {"player": "Steve"}},
    "forget": {"json": {"talk": True, "player": "Steve"}},
}


def strict_validator(schema):
    """Unlike the document, it refuses a field that is not listed."""
    named = openapi.document()["components"]["schemas"]
    closed = {name: each | {"additionalProperties": False} for name, each in named.items()}
    return jsonschema.Draft202012Validator(schema | {"components": {"schemas": closed}})


def content(operation):
    described = openapi.document()["paths"][operation.route.path][operation.route.verb.lower()]
    [media] = described["responses"]["200"]["content"].values()
    return media["schema"]


def test_every_method_has_its_code():
    assert [name for name, method in METHODS.items() if method not in HANDLERS] == []


@pytest.mark.parametrize("name", [REIMU, CIRNO])
async def test_every_field_that_a_route_returns_is_in_the_document(folder, nursery, name):
    (folder / "sleeper.py").write_text(SLEEPER)
    async with http_daemon(folder, nursery, more='[plugins]\nload = "sleeper.py"\n') as live:
        await live.ask("bind", chat="control/c", maid=name, access="control")
        await live.switch("farm")
        live.game.world.kill(dead := live.game.maids[2].id)
        await until(lambda: live.status()["departed"])
        live.game.world.revive(dead)
        await until(lambda: live.status()["maids"] == 3)
        order = {"tool": "switch_sit", "args": {"sit": True}, "when": "2h"}
        assert (await live.ask("call", maid=REIMU, **order))["order"] == 1
        async with client(live, "control") as http:
            for operation in OPERATIONS:
                if operation.method.name == "confirm":
                    await live.ask("bind", chat="control/c", maid=REIMU, access="read")
                    attack = {"tool": "switch_work_task", "args": {"maid": REIMU, "task_id": "attack"}}
                    await http.post("/v1/model/calls", json=attack | {"chat": "c", "player": "Steve"})
                if operation.method.name == "unpair":
                    asked = await live.ask("pair", chat="control/g", account="qq:1", player="Steve")
                    await pair_in_game(live.game, STEVE, asked["code"])
                live.service.outbox.post("control/c", "hello")
                item, _ = live.service.outbox.take_post("control/") or (1, None)
                if not issubclass(operation.method, Stream):
                    path = operation.route.path.format(
                        maid=dead if name == CIRNO else name,
                        chat="c",
                        id=item,
                        category="status",
                        tool="query_game_context",
                    )
                    response = await http.request(
                        operation.route.verb, path, **REQUESTS.get(operation.method.name, {})
                    )
                    assert response.status_code == 200, (path, response.text)
                    strict_validator(content(operation)).validate(response.json())


async def test_every_event_is_in_the_document(nursery, autojump_clock):
    rig, seen = await script_rig(nursery), set()
    [watch] = [each for each in OPERATIONS if each.method.name == "watch"]
    validator = strict_validator(content(watch)["properties"]["data"]["contentSchema"])
    with await rig.ask("watch") as stream:
        await rig.switch("farm", "Ann", timeout=0.1)
        await rig.mod.send(
            "delta", seq=2, tick=1, add={"b": maid()}, set={"a": {"hp": None}}, remove={"a": "x"}
        )
        await rig.mod.sync({}, catalog={"categories": [], "tasks": [], "tools": []})
        rig.mod.end.drop()
        with trio.move_on_after(0.1):
            while True:
                for event in await stream.next():
                    validator.validate(json.loads(json.dumps(event)))
                    seen.add(event["type"])
    assert seen == {"command", "arrival", "change", "departure", "catalog", "link"}


async def test_server_in_the_query_is_never_read_as_part_of_a_name(folder, nursery):
    async with http_daemon(folder, nursery) as live, client(live, "by-server") as http:
        for index, server in enumerate(["secret", "nowhere"]):
            live.game.maids[index].name = f"{server}/Sakuya"
            await until(lambda server=server: f"{server}/Sakuya" in str(live.now("maids")))
            response = await http.post(
                f"/v1/maids/Sakuya/tools/switch_sit?server={server}", json={"sit": True}
            )
            assert response.status_code == 404
        with pytest.raises(Exception, match="no maid is called"):
            await live.switch("farm", "secret/Sakuya")
        assert not live.now("status")["commands"]


@pytest.mark.parametrize("path", ["/v1/chats/%C4%E3/maids", "/v1/maids?owner=%C4%E3"])
async def test_text_that_is_not_utf8_is_refused(folder, nursery, path):
    async with http_daemon(folder, nursery) as live, client(live, "read") as http:
        response = await http.get(path)
    assert response.status_code == 400 and "UTF-8" in response.text
