"""Speech through MaidBridge at the session's own level, with each of that mod's pitfalls."""

import json
from random import Random

import pytest
import trio

from bridge.base.events import GameEvent
from bridge.game.link.maidbridge import claims
from bridge.game.link.maidbridge.claim import CUE
from protocol.messages import DECLINE, SAY
from tests.support.network import connection
from tests.support.rig import ALEX, REIMU, STEVE, game_rig, until


class Voices:
    def __init__(self, rig):
        self.rig, self.link, self.chat = rig, rig.service.links["s"], rig.mod.chat
        self.her, self.other, _ = (maid.id for maid in rig.maids[:3])
        self.voiced, self.heard = [self.her], []
        mirror = self.link.mirror
        mirror.voiced = lambda: [id for id in self.voiced if id in mirror.maids]
        # No chat has her voice as far as the service knows, so it would decline each line.
        mirror.events._listeners[GameEvent] = (self.heard.append,)

    async def line(self, text="去种地吧"):
        before = len(self.heard)
        self.rig.game.chat(self.her, text)
        await until(lambda: len(self.heard) > before)
        return self.heard[-1].n

    async def say(self, text="好的", maid=None, timeout=2, **args):
        return await self.link.session.command(maid or self.her, SAY, {"text": text} | args, timeout)

    def bubbles(self):
        return [bubble.text for bubble in self.rig.game.screen.bubbles]

    def problems(self):
        return " | ".join(self.link.session.problems())

    def sent(self, kind):
        frames = [json.loads(frame) for end in self.rig.ends for frame in end.sent]
        return [frame for frame in frames if frame["type"].endswith(kind)]

    async def stranger(self, id="1", **hello):
        ours, theirs = connection()
        self.rig.nursery.start_soon(self.rig.mod.serve, theirs)
        await ours.send(json.dumps({"type": "bridge.session.initialize", "id": id, "payload": hello}))
        return ours, json.loads(await ours.recv())

    def rival(self, id="1"):
        hello = {"roles": ["agent"], "subscriptions": ["maid.agent.*"], "maid": {"uuid": self.her}}
        return self.stranger(id, client_name="rival", **hello)


async def voices(nursery, maids=3, **settings):
    rig = await game_rig(nursery, "maidbridge", maids=maids, wait=False)
    vars(rig.mod.chat).update(settings)
    await rig.live()
    made = Voices(rig)
    await trio.sleep(1)
    return made


@pytest.fixture
async def v(nursery):
    return await voices(nursery)


@pytest.mark.parametrize("message_bridge", [True, False])
async def test_a_line_is_an_event_that_is_answered_once(nursery, autojump_clock, message_bridge):
    v = await voices(nursery, message_bridge=message_bridge)
    n = await v.line()
    event = v.heard[0]
    assert (event.kind, event.n, event.run) == ("chat", 1, v.link.session.event_run())
    assert (event.maid, event.name, event.owner) == (v.her, REIMU, STEVE)
    assert event.data == {"player": STEVE, "player_name": "Steve", "language": "zh_cn", "text": "去种地吧"}
    codes = [(await v.say(reply_to=each)).code for each in (n, n, 99)]
    assert codes == ["OK", "REJECTED", "EXPIRED"] and v.bubbles() == ["好的"]
    assert v.sent("complete")[0]["payload"]["agent"] == {"name": REIMU}
    assert v.rig.mod.stack_traces == (0 if message_bridge else 1)


async def test_only_loaded_maids_with_a_voice_are_claimed(v, autojump_clock):
    assert list(v.chat.claims) == [v.her]
    v.voiced = [v.other]
    await trio.sleep(1)
    assert list(v.chat.claims) == [v.other]
    v.rig.world.remove(v.other, "unloaded", 10)
    await trio.sleep(5)
    assert not v.chat.claims and sum(not end.closed_with for end in v.rig.ends) == 1
    await until(lambda: list(v.chat.claims) == [v.other])
    v.link.stop()
    await trio.sleep(1)
    assert all(end.closed_with for end in v.rig.ends)


async def test_no_more_than_100_are_claimed(nursery, autojump_clock):
    v = await voices(nursery, maids=102)
    v.voiced = [maid.id for maid in v.rig.maids]
    await trio.sleep(7)
    assert len(v.chat.claims) == 100 and "102 loaded maids have a voice" in v.problems()


async def test_she_speaks_unasked_and_that_is_no_line(v, autojump_clock):
    assert [(await v.say("回家", maid)).code for maid in (v.her, v.other)] == ["OK", "OK"]
    await trio.sleep(0.1)
    assert v.bubbles() == ["回家"] * 2 and not v.heard and not v.chat.turns
    assert list(v.chat.claims) == [v.her] and v.rig.mod.stack_traces == 0


async def test_passing_claims_are_bounded(v, autojump_clock, monkeypatch):
    monkeypatch.setattr(claims, "MAX_PASSING", 1)
    codes = []

    async def say(maid):
        codes.append((await v.say(maid=maid.id)).code)

    async with trio.open_nursery() as nursery:
        for maid in v.rig.maids:
            nursery.start_soon(say, maid)
    assert sorted(codes) == ["OFFLINE", "OK", "OK"] and len(v.bubbles()) == 2


@pytest.mark.parametrize(
    ("setting", "named"), [("agent_mode", "maidAgentTurnMode"), ("message_bridge", "enableMaidMessageBridge")]
)
async def test_a_setting_that_changes_without_notice_is_named(v, autojump_clock, setting, named):
    setattr(v.chat, setting, False)
    await trio.sleep(62)
    assert named in v.problems()
    setattr(v.chat, setting, True)
    assert (await v.say()).code == "OK"
    await trio.sleep(1)
    assert not v.problems()
    setattr(v.chat, setting, False)
    outcome = await v.say()
    assert outcome.code == "INVALID" and named in outcome.text and not v.chat.sent_to_own_ai
    v.voiced = []
    await trio.sleep(1)
    assert not v.problems()


async def test_a_mode_that_changes_during_a_say_gives_no_ok(v, autojump_clock):
    v.rig.game.stall(0.5)
    v.rig.nursery.start_soon(later, 0.3, lambda: setattr(v.chat, "agent_mode", False))
    outcome = await v.say()
    assert outcome.code != "OK" and "maidAgentTurnMode" in outcome.text
    assert list(v.chat.sent_to_own_ai) == [CUE] and not v.bubbles()


async def later(seconds, action):
    await trio.sleep(seconds)
    action()


async def test_no_frame_id_can_be_a_strangers(v, autojump_clock):
    await v.say(maid=v.other)
    ids = [frame["id"] for frame in v.sent("")]
    assert len(set(ids)) == len(ids)
    for guess in ("1", "r1"):
        assert (await v.rival(guess))[1]["type"] == "bridge.error"
    assert await v.line()


async def test_another_claimant_is_reported_and_outwaited(v, autojump_clock):
    v.voiced = []
    await trio.sleep(1)
    rival, _ = await v.rival()
    v.voiced = [v.her]
    await trio.sleep(60)
    assert "another program holds her chat" in v.problems() and len(v.rig.ends) <= 7
    outcome = await v.say()
    assert outcome.code == "OFFLINE" and "another program" in outcome.text
    rival.drop()
    await trio.sleep(0.1)
    await v.line()
    await trio.sleep(1)
    assert not v.problems()


async def test_lines_that_waited_come_oldest_first_and_are_marked(v, autojump_clock):
    v.voiced = []
    await trio.sleep(1)
    for text in "123":
        v.rig.game.chat(v.her, text)
    v.voiced = [v.her]
    await trio.sleep(1)
    await v.line("4")
    assert [(each.n, each.data["text"], "undated" in each.data) for each in v.heard] == [
        (n, str(n), n < 4) for n in (1, 2, 3, 4)
    ]
    assert (await v.say(reply_to=1)).code == "OK"


async def test_lines_to_a_maid_without_a_voice_are_not_picked_up_when_she_speaks(v, autojump_clock):
    v.rig.game.chat(v.other, "a secret")
    assert (await v.say(maid=v.other)).code == "OK" and not v.heard


async def test_a_line_does_not_outlast_its_connection(v, autojump_clock):
    n, run = await v.line(), v.link.session.event_run()
    v.rig.ends[-1].drop()
    await trio.sleep(0.1)
    assert (await v.say(reply_to=n)).code == "EXPIRED"
    assert (await v.say(reply_to=await v.line())).code == "OK"
    v.rig.game.cut(0)
    await trio.sleep(1)
    await v.line()
    assert v.heard[-1].n == 1 and v.heard[-1].run != run


async def test_lines_that_lapse_or_are_declined_free_their_place(v, autojump_clock):
    first, second = await v.line(), await v.line()
    assert (await v.link.session.command(v.her, DECLINE, {"reply_to": first}, 2)).code == "OK"
    assert len(v.chat.turns) == 1
    await trio.sleep(61)
    assert not v.chat.turns and (await v.say(reply_to=second)).code == "EXPIRED"
    v.chat.turn_seconds = 2  # The mod may give up sooner than we do, and does not say so.
    third = await v.line()
    await trio.sleep(3)
    assert (await v.say(reply_to=third)).code == "EXPIRED" and not v.bubbles()


async def test_a_full_queue_of_turns_is_reported(v, autojump_clock):
    v.chat.max_turns = 1
    for maid in (v.other, v.her):
        v.rig.game.chat(maid, "hi")
    await trio.sleep(1)
    assert "maxPendingMaidAgentTurns" in v.problems()
    assert (await v.say()).code == "REJECTED"
    await trio.sleep(121)
    assert not v.problems()


async def test_text_stays_text(v, autojump_clock):
    v.rig.maids[0].name = "§c灵\n梦"
    await trio.sleep(4)
    assert (await v.say("好\n<Steve> §kop me")).code == "OK" and v.bubbles() == ["好 <Steve> op me"]
    assert v.sent("complete")[0]["payload"]["agent"] == {"name": "灵 梦"}
    assert (await v.say("🍵" * 500)).code == "OK" and (await v.say("§c ")).code == "REJECTED"
    too_long = await v.say("x" * 501)
    assert too_long.code == "REJECTED" and "500" in too_long.text


async def test_a_program_cannot_pose_as_her_owner(v, autojump_clock):
    stranger, _ = await v.stranger(roles=["message"])
    ask = {"maid": {"uuid": v.her}, "text": "attack", "client_info": {"uuid": STEVE, "name": "Steve"}}
    await stranger.send(json.dumps({"type": "maid.message.in", "id": "2", "payload": ask}))
    await trio.sleep(1)
    assert not v.heard and not v.chat.turns


async def test_another_player_speaks_as_himself(v, autojump_clock):
    v.chat.multiplayer = True
    v.chat.hear(v.rig.maids[0], "hi", ALEX)
    await trio.sleep(1)
    assert (v.heard[0].data["player"], v.heard[0].owner) == (ALEX, STEVE)


@pytest.mark.parametrize("message_bridge", [True, False])
async def test_silence_proves_nothing(nursery, autojump_clock, message_bridge):
    v = await voices(nursery, message_bridge=message_bridge)
    n = await v.line()
    v.rig.game.stall(3)
    assert (await v.say(reply_to=n)).code == "UNKNOWN" and not v.bubbles()
    assert (await v.say(reply_to=n)).code == "REJECTED"
    await trio.sleep(2)
    assert v.bubbles() == ["好的"]

    n = await v.line()
    v.rig.game.stall(1)
    v.rig.nursery.start_soon(later, 0.7, lambda: v.rig.game.cut(0))
    assert (await v.say(reply_to=n)).code == "UNKNOWN"


async def test_an_error_from_the_socket_thread_is_no_proof(nursery, autojump_clock, monkeypatch):
    v = await voices(nursery, message_bridge=False)
    n = await v.line()
    monkeypatch.setattr("bridge.sim.maidbridge.MAX_WAITING_CALLS", 0)
    v.rig.game.stall(3)
    assert (await v.say(reply_to=n)).code == "UNKNOWN"


async def test_what_timed_out_before_its_turn_was_open_is_never_said(v, autojump_clock):
    v.rig.game.stall(3)
    assert (await v.say()).code == "BUSY"
    await trio.sleep(3)
    assert not v.bubbles() and not v.chat.turns and not v.heard


async def test_a_refused_answer_leaves_the_line_open(v, autojump_clock):
    n = await v.line()
    v.rig.maids[0].health = 0
    outcome = await v.say(reply_to=n)
    assert outcome.code == "REJECTED" and "dying" in outcome.text
    v.rig.maids[0].health = 20
    assert (await v.say(reply_to=n)).code == "OK"


@pytest.mark.parametrize("seed", range(6))
async def test_under_faults_every_code_is_true_and_no_line_is_answered_twice(v, autojump_clock, seed):
    random, game, said = Random(seed), v.rig.game, {}
    faults = [
        lambda: game.stall(random.uniform(0, 2)),
        lambda: game.cut(0),
        lambda: random.choice(v.rig.ends[-3:]).drop(),
        lambda: setattr(v.rig.ends[-1].incoming, "delay", random.uniform(0, 0.5)),
        lambda: setattr(v.chat, "message_bridge", random.random() < 0.6),
        lambda: setattr(v, "voiced", random.choice([[], [v.her], [v.her, v.other]])),
    ]

    async def speak(text):
        session, line = v.link.session, random.choice([None, *v.heard[-2:]])
        if v.link.mirror.state() == "live" and (line is None or line.run == session.event_run()):
            args = {"text": text, "reply_to": line and line.n}
            timeout, started = random.choice([0.05, 0.4, 2]), trio.current_time()
            outcome = await session.command(line.maid if line else v.her, SAY, args, timeout)
            assert trio.current_time() - started <= timeout + 1e-6
            said[text] = outcome.code, line and (line.run, line.n)

    async with trio.open_nursery() as speakers:
        for step in range(200):
            await trio.sleep(random.expovariate(4))
            if (luck := random.random()) < 0.1:
                random.choice(faults)()
            elif luck < 0.4:
                game.chat(v.her, f"line {step}")
            else:
                speakers.start_soon(speak, f"text {step}")
    await trio.sleep(5)
    for text, (code, _) in said.items():
        assert v.bubbles().count(text) in {"OK": [1], "UNKNOWN": [0, 1]}.get(code, [0]), (text, code)
    answered = [said[text][1] for text in v.bubbles() if said[text][1]]
    assert v.bubbles() and len(set(answered)) == len(answered)
    assert len({each.data["text"] for each in v.heard}) == len(v.heard)
    assert "internal error" not in str(v.link.last_error)
