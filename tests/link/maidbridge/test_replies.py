"""The parser and the simulator, against damaged replies and against the real mod's recorded ones."""

import json
import os
from pathlib import Path

import pytest
import trio
from hypothesis import given, settings

from bridge.game.link.maidbridge import replies, results
from bridge.game.link.maidbridge.refusals import BadReply, Refusal
from bridge.sim.game import Game
from bridge.sim.maidbridge import MaidBridge
from bridge.sim.maidbridge_api import Api
from bridge.sim.world import World
from tests.support.network import connection
from tests.support.strategies import damaged

RECORDINGS = os.environ.get("MAIDBRIDGE_RECORDINGS")
recorded = pytest.mark.skipif(not RECORDINGS, reason="MAIDBRIDGE_RECORDINGS is not set")
LABELS = {"inventory_items": "Backpack items", "effects": "Self effects", "game_time": "Time"}
EMPTY = {"registries": {"contexts": [], "tasks": []}}


def parse(ask, payload):
    """What the daemon makes of a successful reply to this request."""
    kind, asked = ask["type"].rpartition(".")[2], ask["payload"]
    if kind == "initialize":
        return replies.settings(payload)
    if kind == "maids":
        return replies.summaries(payload)
    if kind == "registry":
        if asked.get("kind") == "tools":
            return replies.tool_names(payload)
        of = {part: payload if asked.get("kind") in (part, None) else EMPTY for part in ("contexts", "tasks")}
        return replies.catalog(**of)
    if kind == "maid_tool_schema":
        return replies.tool(payload, asked.get("tool_id", "switch_sit"))
    if kind == "maid_context":
        return replies.item(payload, asked["key"]) if asked.get("key") else replies.values(payload, LABELS)
    if kind in ("maid_action", "maid_tool"):
        tool = asked.get("type", "switch_work_task") if kind == "maid_action" else "an_add_on"
        return results.outcome(payload, tool, asked, {})
    return replies.summary(payload)


def exchanges():
    """Each recorded reply, with the request that it answers, if any."""
    for file in sorted(Path(RECORDINGS).glob("*.jsonl")):
        asked = {}
        for line in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            if line["dir"] == "send" and line["frame"]:
                asked[str(line["frame"].get("id"))] = line["frame"]
            elif line["dir"] == "recv":
                yield file.stem, asked.get(line["frame"].get("reply_to")), line["frame"]


@recorded
def test_every_recorded_reply_is_understood():
    parsed = 0
    for name, ask, frame in exchanges():
        _, reply_to, reply = replies.envelope(json.dumps(frame))
        assert reply_to == frame.get("reply_to") and not isinstance(reply, BadReply), name
        if isinstance(reply, Refusal):
            if ask and not reply.text.startswith("Non [a-z"):  # That one is Java's, in English.
                assert not str(reply).startswith("an error in the game"), reply.text
        elif ask:
            assert getattr(parse(ask, reply), "code", None) != "UNKNOWN", name
            parsed += 1
    assert parsed > 200


def shape(value, key=""):
    if isinstance(value, dict) and key not in ("parameters", "result"):  # Those two are JSON Schemas.
        return tuple(sorted((name, shape(each, name)) for name, each in value.items()))
    return frozenset(map(shape, value)) if isinstance(value, list) else type(value).__name__


@recorded
async def test_the_simulator_answers_in_the_recorded_shapes(nursery, autojump_clock):
    mod, (ours, theirs) = MaidBridge(Game(world := World())), connection()
    nursery.start_soon(mod.run)
    nursery.start_soon(mod.serve, theirs)
    everything = [(ask, frame) for _, ask, frame in exchanges() if ask]
    shapes = {shape(frame) for _, frame in everything}
    compared = set()
    hello = next(ask for ask, frame in everything if len(ask.get("payload", {}).get("roles", ())) == 2)
    for ask, frame in [(hello, None), *everything]:
        if frame and frame["type"] != "maid.api.response":
            continue
        if "registry" in ask["type"] and ask["payload"].get("kind") in (None, "skills"):
            continue  # The simulator has no skills, and the daemon never asks for them.
        her = {"maid": {"uuid": next(iter(world.maids))}} if "maid" in ask["payload"] else {}
        await ours.send(json.dumps(ask | {"payload": ask["payload"] | her}))
        with trio.fail_after(1):
            reply = json.loads(await ours.recv())
        assert shape(reply) in shapes, ask
        compared.add((ask["type"], reply["type"]))
    assert {kind for kind, answer in compared if answer != "bridge.error"} >= set(mod.api.routes)


def samples():
    api = Api(World(maids=1))
    her = {"maid": {"uuid": next(iter(api.world.maids))}}
    asks = [
        ("query.maids", {}),
        *(("query.registry", {"kind": kind}) for kind in ("contexts", "tasks", "tools")),
        ("query.maid_context", her | {"category": "world"}),
        ("query.maid_context", her | {"category": "world", "key": "biome"}),
        ("query.maid_tool_schema", her | {"tool_id": "switch_sit"}),
        ("call.maid_action", her | {"task_id": "touhou_little_maid:attack", "entity_id": 41}),
    ]
    for kind, asked in asks:
        payload = api.routes[f"maid.api.{kind}"](asked)
        yield (
            {"type": kind, "payload": asked},
            {"type": "maid.api.response", "reply_to": "1", "payload": payload},
        )


@pytest.mark.parametrize(("ask", "frame"), list(samples()))
def test_a_damaged_reply_gives_a_result_or_a_bad_reply(ask, frame):
    @settings(max_examples=60)
    @given(damaged([frame]))
    def check(frame):
        try:
            _, _, reply = replies.envelope(json.dumps(frame))
            assert not isinstance(reply, dict) or parse(ask, reply) is not None
        except BadReply as error:
            assert str(error)

    check()
