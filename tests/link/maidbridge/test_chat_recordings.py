"""Replays the real mod's recorded chat against the simulator, which must send the same frames."""

import json
import os
import re
from pathlib import Path

import pytest
import trio

from bridge.game.link.maidbridge import replies
from bridge.game.link.maidbridge.refusals import Refusal
from bridge.sim.game import Game
from bridge.sim.maidbridge import MaidBridge
from bridge.sim.world import World
from tests.link.maidbridge.test_replies import shape
from tests.support.network import connection
from tests.support.rig import ALEX, STEVE

FOLDER = os.environ.get("MAIDBRIDGE_CHAT_RECORDINGS")
pytestmark = pytest.mark.skipif(not FOLDER, reason="MAIDBRIDGE_CHAT_RECORDINGS is not set")
NOT_SIMULATED = ("state", "action_context", "actions", "tools")
TURN_ID = re.compile(r"maid-agent-turn-[\w-]+")


def recording(name):
    return list(map(json.loads, (Path(FOLDER) / f"chat_{name}.jsonl").read_text("utf-8").splitlines()))


class Replay:
    """The simulator, with the recordings' maids. What a note says of the game, a test does in `before`."""

    def __init__(self, nursery):
        self.nursery, self.game = nursery, Game(World(1, 0))
        self.mod = MaidBridge(self.game)
        self.mod.enable_chat()
        self.chat, self.maids = self.mod.chat, self.game.world.maids
        self.chat.message_bridge = False
        self.turn_ids = {}  # The recorded ones -> the simulator's.
        hellos = [
            line["frame"]
            for name in ("claim_reinitialize", "unprompted_owner_offline")
            for line in recording(name)
        ]
        ids = dict.fromkeys(f["payload"]["maid"]["uuid"] for f in hellos if f["type"].endswith("initialize"))
        self.oolong, self.xiaoman, self.mate = (self._add(id) for id in ids)
        nursery.start_soon(self.mod.run)

    def _add(self, id):
        maid = self.maids.pop(self.game.world.add("Maid", STEVE).id)
        maid.id, self.maids[id] = id, maid
        return maid

    def connect(self):
        ours, theirs = connection()
        self.nursery.start_soon(self.mod.serve, theirs)
        return ours

    async def claim(self, frame_id, name):
        hello = {"client_name": name, "roles": ["agent"], "subscriptions": ["maid.agent.*"]}
        frame = {"type": "bridge.session.initialize", "id": frame_id}
        await self.connect().send(json.dumps(frame | {"payload": hello | {"maid": {"uuid": self.oolong.id}}}))
        await trio.sleep(0.1)

    async def play(self, name, before=None, skip=(), players_speak=True):
        """`before` maps a request's id, or a player's words, to what happens first."""
        end, before = self.connect(), dict(before or {})
        for line in recording(name):
            if line["dir"] == "close":
                await before["close"]()
                with trio.fail_after(1), pytest.raises(Exception, match=line["reason"]):
                    await end.recv()
                return
            frame = line["frame"]
            payload, spoken = frame["payload"], frame["payload"].get("message", {}).get("text")
            if {frame["id"], frame.get("reply_to")} & set(skip):
                continue
            if (action := before.pop(spoken or frame["id"], None)) and (waiting := action()):
                await waiting
            if line["dir"] == "send":
                await end.send(TURN_ID.sub(lambda id: self.turn_ids.get(id[0], id[0]), json.dumps(frame)))
                await trio.sleep(0.02)
                continue
            if spoken and players_speak and TURN_ID.match(payload["turn_id"]) and not end.incoming.queue:
                self.chat.hear(self.maids[payload["maid"]["uuid"]], spoken)
            with trio.fail_after(1):
                self._compare(frame, json.loads(await end.recv()))
        await trio.sleep(1)
        assert not end.incoming.queue, "the simulator sent more than the real mod"

    def _compare(self, real, ours):
        assert (ours["type"], ours.get("reply_to")) == (real["type"], real.get("reply_to"))
        if "turn_id" in real["payload"]:
            self.turn_ids[real["payload"]["turn_id"]] = ours["payload"]["turn_id"]
        for key in ("error", "routed", "message", "chat_text", "agent", "reason", "features"):
            if key in real["payload"]:
                expected, got = (
                    TURN_ID.sub("ID", str(json.dumps(f["payload"][key], sort_keys=True)))
                    for f in (real, ours)
                )
                assert got == expected
        for frame in (real, ours):
            frame["payload"] |= {key: None for key in NOT_SIMULATED if key in frame["payload"]}
        assert shape(ours) == shape(real)

    def set(self, **settings):
        return lambda: vars(self.chat).update(settings)


@pytest.fixture
async def replay(nursery):
    return Replay(nursery)


@pytest.mark.parametrize("name", ["turn", "barrier", "disconnect", "claim_unloaded"])
async def test_turns(replay, autojump_clock, name):
    await replay.play(name)


async def test_a_second_claim_on_one_connection(replay, autojump_clock):
    def speak_to_both():
        replay.chat.hear(replay.oolong, "Are you still there?")

    await replay.play("claim_reinitialize", {"r3": speak_to_both})


async def test_a_claim_is_replaced_by_the_same_frame_id(replay, autojump_clock):
    replay.chat.message_bridge = True
    await replay.play("claim_replaced", {"close": lambda: replay.claim("init-a", "agent-b")})


async def test_a_second_claimant(replay, autojump_clock):
    replay.chat.message_bridge = True
    await replay.claim("init-a", "agent-a")
    await replay.play("claim_second", {"close": lambda: replay.claim("other", "agent-b")})


async def test_undelivered_turns(replay, autojump_clock):
    for text in ("One.", "Two.", "Three."):
        replay.chat.hear(replay.oolong, text)
    await replay.play("undelivered", players_speak=False)


async def test_failed_completions(replay, autojump_clock):
    before = {
        "r19": lambda: setattr(replay.oolong, "health", 0),
        "r20": lambda: replay.game.world.kill(replay.oolong.id),
    }
    with_actions_or_history = ["r6", "r10", "r11", "r12", "r13", "r14", "r16"]
    await replay.play("complete_errors", before, with_actions_or_history)


async def test_a_lapsed_turn_and_a_full_queue(replay, autojump_clock):
    async def lapse_and_fill():
        await trio.sleep(3)
        for _ in range(2):
            replay.chat.hear(replay.xiaoman, "Anybody?")

    replay.set(turn_seconds=2, max_turns=2)()
    await replay.play("late_and_full", {"r2": lapse_and_fill})


async def test_the_native_mode(replay, autojump_clock):
    replay.chat.agent_mode = False
    before = {
        "r3": replay.set(message_bridge=True),
        "Is the tea ready?": replay.set(agent_mode=True),
        "r5": replay.set(agent_mode=False),
    }
    await replay.play("native_mode", before, skip=["r4"])  # Simulated owners are never offline.
    assert list(replay.chat.sent_to_own_ai) == ["(say something)"]


@pytest.mark.parametrize("name", ["unprompted", "unprompted_owner_offline", "who_may_speak"])
async def test_with_the_message_bridge(replay, autojump_clock, name):
    replay.chat.message_bridge = True
    replay.chat.hear(replay.oolong, "She is not mine, so nothing comes of this.", ALEX)
    await replay.play(name)


def test_the_daemon_understands_every_recorded_turn_setting_and_error():
    turns, modes = [], set()
    for file in Path(FOLDER).glob("chat_*.jsonl"):
        for line in recording(file.stem.removeprefix("chat_")):
            if line["dir"] != "recv" or "server" in file.stem:
                continue
            kind, _, payload = replies.envelope(json.dumps(line["frame"]))
            if isinstance(payload, Refusal):
                only_with_actions = re.search("动作|task_id|history|enum|表情|outcome", payload.text)
                assert payload.nothing_happened or only_with_actions, payload.text
            elif kind == "maid.agent.turn.request":
                turns.append(turn := replies.turn(payload))
                assert turn.injected == (not TURN_ID.match(turn.id))
                assert turn.injected or turn.data.keys() == {"player", "player_name", "text", "language"}
            elif kind == "bridge.session.ready":
                settings, features = replies.settings(payload), payload["features"]
                assert settings.agent_mode == (features["maid_agent_turn_mode"] == "external_agent")
                modes.add((settings.agent_mode, settings.message_bridge))
    assert len(turns) > 25 and modes == {(False, False), (True, False), (True, True)}
