"""Pairing from the chat to the game and back, with a mod whose every frame the test writes."""

import msgpack
import pytest
import trio
from attrs import evolve

from bridge.access import pairing_codes
from bridge.base.config.settings import HttpClient
from bridge.base.errors import Forbidden, Invalid, NotFound, StoreError, Unavailable
from bridge.chat.bots import BotSettings
from bridge.sim.console import obey
from tests.support.pairing import pair_in_game
from tests.support.rig import ALEX, STEVE, game_rig, until
from tests.support.stage import SPEECH, her, staged

OFFLINE = "00000000-0000-3000-8000-000000000003"
NAMES = {STEVE: "Steve", ALEX: "Alex", OFFLINE: "Lily"}
WANG, THIEF = "qq:1", "qq:666"


class Evening:
    def __init__(self, stage, **client):
        self.stage, self.client = stage, HttpClient("bot", "t" * 32, **{"access": "control"} | client)
        self.introduce()

    def introduce(self, **settings):
        self.stage.configure(clients=(self.client,))
        self.service, self.bot = self.stage.service, self.stage.service.caller(self.client)
        self.service.bots.known["bot/"] = BotSettings(**settings)

    async def ask(self, method, **params):
        return await self.stage.ask(method, self.bot, **params)

    async def code(self, account=WANG, player="Steve", chat="g", **more):
        return (await self.ask("pair", chat=chat, account=account, player=player, **more))["code"]

    async def send(self, type, player=STEVE, **fields):
        self.stage.pairings.clear()
        await self.stage.mod.send(type, **{"player": player, "player_name": NAMES[player]} | fields)
        await until(lambda: self.stage.pairings)
        return self.stage.pairings[0]

    async def typed(self, code, player=STEVE, **fields):
        return (await self.send("pair", player, code=code, **fields))["outcome"]

    async def pair(self, account=WANG, player=STEVE, **more):
        code = await self.code(account, NAMES[player], **more)
        assert await self.typed(code, player) == "offer"
        assert await self.typed(code, player, confirmed=True) == "paired"

    async def accounts(self, **params):
        return [each["account"] for each in await self.ask("pairings", **params)]

    def binding(self, chat="g", player=STEVE):
        return self.service.bindings.of_chat(f"bot/{chat}").get(("", player))

    def alerts(self, chat="g"):
        return self.service.chat_settings.of(f"bot/{chat}").alerts

    def last_post(self):
        return [*self.service.outbox._notices.values()][-1].text

    async def pair_in(self, world, account=WANG):
        """As the same player would in another game."""
        there = evolve(self.service.pairings.of_account("bot/", account)[0], world=world)
        await self.service.pairing_effects.pair(there, "s")


async def begun(nursery, **client):
    maids = {"a": her(), "b": her("Bea", ALEX)}
    return Evening(await staged(nursery, maids, [*SPEECH, "pairing"]), **client)


@pytest.fixture
async def evening(nursery, autojump_clock):
    return await begun(nursery)


async def test_pairing_is_the_last_step_and_outlasts_a_restart(autojump_clock, evening):
    evening.introduce(language="zh")
    code = await evening.code(nickname="小\n§c王")
    offer = await evening.send("pair", code=code)
    assert (offer["outcome"], offer["account"], offer["nickname"]) == ("offer", WANG, "小 王")
    assert not await evening.accounts() and not evening.binding(), "he has not confirmed"
    assert await evening.typed(code, confirmed=True) == "paired"
    post = evening.last_post()
    assert "小 王 是玩家 Steve" in post and "站点 maidlink" in post and "提醒" in post
    assert await evening.typed(code) == "wrong_code"
    await evening.stage.restart()
    evening.introduce()
    binding = evening.binding()
    assert (binding.access, binding.worlds, bool(binding.voice), binding.share) == (
        "read",
        {"s"},
        True,
        False,
    )
    assert evening.alerts() == "text" and evening.service.pairings.by_nickname("bot/g") == {"小 王": WANG}
    command = {"chat": "g", "maid": "Ann", "tool": "switch_work_task", "args": {"task_id": "farm"}}
    assert (await evening.ask("call", account=WANG, **command))["code"] == "OK"
    with pytest.raises(Forbidden):
        await evening.ask("call", account=THIEF, **command)


@pytest.mark.parametrize("form", ["<{}>", "【{}】。", " {} ", "wide", "spaced"])
async def test_a_code_is_taken_as_people_type_it(autojump_clock, evening, form):
    code = await evening.code()
    forms = {"wide": "".join(chr(ord(each) + 0xFEE0) for each in code), "spaced": f"{code[:3]}　{code[3:]}"}
    assert await evening.typed(forms.get(form, form.format(code))) == "offer"


async def test_a_code_in_a_group_is_worth_nothing_to_others(autojump_clock, evening):
    code = await evening.code(player="steve")
    assert (
        await evening.typed(code, ALEX) == await evening.typed(code, ALEX, confirmed=True) == "other_player"
    )
    assert await evening.typed(code, OFFLINE, player_name="steve") == "other_player"
    with pytest.raises(Invalid) as caught:
        await evening.code(THIEF, code)
    assert caught.value.data["reason"] == "is_code"
    assert await evening.typed(code, confirmed=True) == "wrong_code", "he has not been shown whose it is"
    assert await evening.typed(code) == "offer"
    await evening.code(THIEF)
    assert await evening.typed(code, confirmed=True) == "paired" and await evening.accounts() == [WANG]


async def test_a_player_whom_the_daemon_has_never_seen_can_pair(autojump_clock, evening):
    assert await evening.typed(await evening.code(player="lily"), OFFLINE) == "offer"


async def test_no_flood_of_requests_or_of_wrong_codes_locks_him_out(autojump_clock, evening, monkeypatch):
    monkeypatch.setattr(pairing_codes, "MAX_REQUESTS", 3)
    code = await evening.code()
    for number in range(200):
        await evening.code(THIEF, ["Steve", f"Steve{number}"][number % 2])
    outcomes = [await evening.typed("no", ALEX) for _ in range(6)]
    assert outcomes == ["wrong_code"] * 5 + ["too_many_tries"]
    assert await evening.code() == code and await evening.typed(code) == "offer"
    alexs = await evening.code("qq:2", "Alex")
    assert await evening.typed(alexs, ALEX) == "too_many_tries"
    await trio.sleep(301)
    assert await evening.typed(code) == "wrong_code"
    assert await evening.typed(await evening.code("qq:2", "Alex"), ALEX) == "offer"


async def test_a_second_account_on_a_platform_waits_until_the_first_is_unpaired(autojump_clock, evening):
    await evening.pair(THIEF, chat="dm", private=True)
    code = await evening.code()
    refusal = await evening.send("pair", code=code)
    assert (refusal["outcome"], refusal["account"]) == ("taken", THIEF)
    await evening.pair("telegram:1", chat="t")
    assert (await evening.send("unpair"))["outcome"] == "unpaired" and "unpaired" in evening.last_post()
    assert not evening.binding("dm") and not await evening.accounts()
    with pytest.raises((Forbidden, NotFound)):
        await evening.ask("context", chat="dm", account=THIEF, private=True, maid="Ann")
    assert (await evening.send("unpair"))["outcome"] == "not_paired"
    assert await evening.typed(code) == "offer"


async def test_whoever_logs_in_under_an_offline_name_cannot_unpair_it(autojump_clock, evening):
    await evening.pair(player=OFFLINE)
    assert (await evening.send("unpair", OFFLINE))["outcome"] == "unverified"
    assert await evening.accounts() == [WANG]
    assert (await evening.stage.ask("unpair", player="lily"))["unpaired"][0]["client"] == "bot"


async def test_pairing_as_another_player_ends_the_first(autojump_clock, evening):
    await evening.pair()
    await evening.pair(player=ALEX)
    assert [each["player"] for each in await evening.ask("pairings")] == [ALEX]
    assert not evening.binding() and evening.binding(player=ALEX) and evening.alerts() == "text"


async def test_unpairing_undoes_all_that_pairing_made(autojump_clock, evening):
    await evening.pair()
    await evening.pair(chat="h")
    await evening.pair("qq:2", ALEX)
    assert evening.binding().voice and not evening.binding("h").voice
    assert (await evening.ask("unpair", account=WANG))["still_bound"] == []
    assert not evening.binding() and not evening.binding("h") and evening.binding(player=ALEX)
    assert (evening.alerts(), evening.alerts("h")) == ("text", "unset")
    await evening.ask("unpair", player="Alex")
    assert evening.alerts() == "unset" and not await evening.ask("bindings")
    with pytest.raises(NotFound) as caught:
        await evening.ask("unpair", account=WANG)
    assert caught.value.data["reason"] == "not_paired"


@pytest.mark.parametrize("admin_is_first", [True, False])
async def test_unpairing_leaves_what_an_admin_made(autojump_clock, evening, admin_is_first):
    if not admin_is_first:
        await evening.pair()
    await evening.ask("bind", chat="g", owner="Steve", access="control")
    evening.service.chat_settings.change("bot/g", alerts="agent")
    if admin_is_first:
        await evening.pair()
    await evening.ask("bind", chat="g", owner="Steve", account=WANG, share=True)
    assert evening.binding().voice and evening.binding().share
    assert (await evening.ask("unpair", account=WANG))["still_bound"] == ["g"]
    binding = evening.binding()
    assert (binding.access, binding.voice, binding.share, evening.alerts()) == ("control", 0, False, "agent")


async def test_an_admins_off_is_respected(autojump_clock, evening):
    evening.service.chat_settings.change("bot/g", alerts="off", voice_off=True)
    await evening.pair()
    assert not evening.binding().voice and evening.alerts() == "off"
    assert "site" not in evening.last_post() and "dies" not in evening.last_post()


async def test_without_bind_on_pair_nothing_is_made(autojump_clock, evening):
    evening.introduce(bind_on_pair=False, prefix="/maid.")
    await evening.pair()
    assert not evening.binding() and evening.alerts() == "unset"
    assert "/maid.bind owner Steve" in evening.last_post()


@pytest.mark.parametrize(("access", "gained"), [("read", {"s", "w2"}), ("control", {"s"})])
async def test_a_new_world_widens_an_admins_binding_only_if_that_gives_no_control(
    autojump_clock, evening, access, gained
):
    await evening.ask("bind", chat="g", owner="Steve", access=access, these_worlds=True)
    await evening.pair()
    await evening.pair_in("w2")
    await evening.pair_in("w2")
    assert evening.binding().worlds == gained
    await evening.ask("unpair", account=WANG)
    assert evening.binding().worlds == {"s"}


async def test_a_client_needs_control_and_must_see_the_player(nursery, autojump_clock):
    with pytest.raises(Forbidden):
        await (await begun(nursery, access="read")).code()
    evening = await begun(nursery, owners=(ALEX,))
    assert await evening.typed(await evening.code()) == "wrong_code"
    await evening.pair(player=ALEX)
    other = evening.service.caller(HttpClient("other", "u" * 32, access="control"))
    assert await evening.stage.ask("pairings", other) == []
    with pytest.raises(NotFound):
        await evening.stage.ask("unpair", other, player="Alex")


async def test_a_store_that_cannot_be_written_pairs_nobody(autojump_clock, evening):
    code = await evening.code()
    await evening.typed(code)
    evening.stage.database.broken = True
    assert await evening.typed(code, confirmed=True) == "failed"
    assert not await evening.accounts() and not evening.binding()
    evening.stage.database.broken = False
    await evening.pair()


async def test_he_is_told_that_he_is_paired_if_only_the_binding_fails(autojump_clock, evening, monkeypatch):
    async def fail(binding):
        raise StoreError("the disk is full")

    monkeypatch.setattr(evening.service.bindings, "put", fail)
    await evening.pair()
    assert await evening.accounts() == [WANG] and "an admin must" in evening.last_post()


async def test_a_pairing_holds_only_in_the_world_where_it_was_made(nursery, autojump_clock):
    evening = Evening(await staged(nursery, features=[*SPEECH, "pairing"], world="A"))
    await evening.pair()
    await evening.stage.open("B", {"c": her("Cora")})

    async def names():
        return [(await evening.ask("roster", **each))["text"] for each in (group, private)]

    group, private = {"chat": "g"}, {"chat": "dm", "account": WANG, "private": True}
    assert all("Ann" in text and "Cora" not in text for text in await names())
    await evening.pair()
    assert all("Cora" in text for text in await names()) and len(await evening.accounts()) == 2


async def test_listed_accounts_count_in_every_world_and_cannot_be_unpaired(autojump_clock, evening):
    pairings = evening.service.pairings
    pairings.set_listed("bot/", {"1": "Steve", "tg:2": ALEX, "3": "Nobody"})
    assert pairings.players_of("bot/", WANG) == [(STEVE, "Steve", None)] and not pairings.players_of("", WANG)
    assert pairings.accounts_of("bot/", STEVE, "any") == [], "its platform is not known yet"
    for account, nickname in [(WANG, "小王"), ("tg:2", "Al"), (THIEF, "Al")]:
        pairings.note_nickname("bot/g", account, nickname)
    assert pairings.accounts_of("bot/", STEVE, "any") == [WANG] and await evening.accounts() == [WANG, "tg:2"]
    assert pairings.by_nickname("bot/g") == {"小王": WANG, "Al": "tg:2"}
    pairings.note_nickname("bot/g", "tg:2", "小 王")
    assert pairings.by_nickname("bot/g") == {}
    with pytest.raises(NotFound) as caught:
        await evening.ask("unpair", account=WANG)
    assert caught.value.data["reason"] == "listed"


async def test_an_adopted_pairing_holds_where_he_has_a_maid_and_is_undone_as_before(autojump_clock, evening):
    await evening.ask("bind", chat="g", owner="Steve")
    await evening.ask("bind", chat="h", owner="Steve", voice=True)
    for _ in range(2):
        made = {"g": "binding", "h": "voice", "gone": "binding"}
        await evening.service.pairing_effects.adopt(evening.bot, WANG, STEVE, "Steve", made)
    assert evening.binding().worlds == {"s"} and evening.binding("h").worlds is None
    assert evening.service.pairings.players_of("bot/", WANG) == [(STEVE, "Steve", "s")]
    assert (await evening.ask("unpair", account=WANG))["still_bound"] == ["h"]
    assert not evening.binding() and not evening.binding("h").voice


async def refusal(rig):
    with pytest.raises(Unavailable) as caught:
        await rig.ask("pair", chat="g", account=WANG, player="Steve")
    return caught.value.data["reason"]


async def test_a_game_that_cannot_pair_gets_no_code(nursery, autojump_clock):
    assert await refusal(await game_rig(nursery, "maidbridge")) == "maidbridge"
    old = await staged(nursery, features=SPEECH)
    assert await refusal(old) == "old_jar"
    await old.mod.end.send(msgpack.packb({"type": "unpair", "at": 0, "player": STEVE}))
    await trio.sleep(1)
    assert old.pairings == []
    old.rig.up = False
    old.mod.end.drop()
    await trio.sleep(1)
    assert await refusal(old) == "no_game"


async def test_the_simulator_pairs(nursery, autojump_clock):
    rig = await game_rig(nursery, "native")
    rig.game.report = (lines := []).append
    assert obey(rig.game, "confirm alex") == "confirm Alex: nothing waits for him"
    code = (await rig.ask("pair", chat="g", account=WANG, player="Alex", nickname="Al"))["code"]
    for line in (f"pair alex <{code}>", "confirm alex", "unpair alex"):
        obey(rig.game, line)
        await trio.sleep(0.1)
    assert lines == [f"pairing Alex: {each}" for each in ("offer qq:1 Al", "paired qq:1 Al", "unpaired qq:1")]
    await pair_in_game(rig.game, STEVE, (await rig.ask("pair", chat="g", account=WANG, player=STEVE))["code"])
