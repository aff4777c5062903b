"""Promises that rest on a single line of code each, tested from outside so that the line may move."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest
import trio

from bridge.base.config.settings import ServerConfig
from bridge.game.transport.dial import dial
from tests.support import process
from tests.support.http import client, http_section
from tests.support.live import NOBODY, TOKEN, live_daemon, server, start_game
from tests.support.rig import ALEX, CATALOG, REIMU, STEVE, TLM, Script, game_rig, maid, script_rig, until

GAME_IS_DOWN = server(f"ws://{NOBODY}")
MOD_DIALS_IN = f'[servers.s]\ntoken = "{TOKEN}"\n[listen]\naddress = "0"\n'


def mod_at(address):
    return ServerConfig("mod", f"ws://{address}/s", TOKEN)


async def test_a_command_that_was_reported_as_not_sent_is_never_sent(nursery, autojump_clock):
    rig = await script_rig(nursery)
    pipe = rig.ends[0].outgoing
    pipe.capacity = 0  # The first command's write blocks, and the second waits behind it.
    assert (await rig.switch("farm", "Ann", timeout=0.5))["code"] == "UNKNOWN"
    assert (await rig.switch("idle", "Ann", timeout=0.5))["code"] in ("BUSY", "OFFLINE")
    pipe.capacity = 64
    pipe.changed.unpark_all()
    assert (await rig.mod.recv())["args"] == {"task_id": "tlm:farm"}
    await rig.ask("resync", server="s")
    assert (await rig.mod.recv())["type"] == "resync"


@pytest.mark.parametrize("subject", [{"maid": REIMU}, {"owner": "Steve"}])
async def test_access_that_was_taken_away_does_not_return_with_a_restart(folder, nursery, subject):
    async with live_daemon(folder, server((await start_game(nursery)).url)) as live:
        await live.live()
        for chat in ("kept", "unbound"):
            await live.ask("bind", chat=chat, access="control", **subject)
        await live.ask("unbind", chat="unbound", **subject)
    async with live_daemon(folder, GAME_IS_DOWN) as live:
        assert [binding["chat"] for binding in await live.ask("bindings")] == ["kept"]


async def test_a_narrowed_client_hears_only_its_own_maids_come_and_go(folder):
    async with live_daemon(folder, MOD_DIALS_IN + http_section({"steve": 'owners = ["Steve"]'})) as live:
        live.url = f"http://{live.service.addresses['http']}"
        async with dial(mod_at(live.service.addresses["listen"])) as wire, client(live, "steve") as http:
            await (script := Script(wire)).sync({})
            await live.live()
            async with http.stream("GET", "/v1/events") as response:
                maids = {"a": maid("Ann", ALEX), "n": maid("Nan", None), "s": maid("Sue", STEVE)}
                await script.send("delta", seq=2, tick=1, add=maids)
                await script.send("delta", seq=3, tick=2, remove=dict.fromkeys(maids, "died"))
                heard = []
                async for line in response.aiter_lines():
                    if line.startswith("data: ") and "maid" in (event := json.loads(line[6:])):
                        heard.append((event["type"], event["maid"]))
                    if ("departure", "s") in heard:
                        break
    assert heard == [("arrival", "s"), ("departure", "s")]


async def test_present_maids_are_saved_without_a_clean_stop(folder, nursery, mock_clock):
    async def maids_after_a_crash():
        (copy := folder / "copy/state").mkdir(parents=True, exist_ok=True)
        with (
            closing(sqlite3.connect(folder / "state/maidlink.db")) as source,
            closing(sqlite3.connect(copy / "maidlink.db")) as target,
        ):
            source.backup(target)
        async with live_daemon(copy.parent, GAME_IS_DOWN) as restarted:
            return {each["name"]: each["values"] for each in await restarted.ask("maids", keys=["work_task"])}

    mock_clock.rate = 1
    async with live_daemon(folder, server((await start_game(nursery)).url)) as live:
        await live.live()
        await live.switch("farm", timeout=30)
        for _ in range(60):
            mock_clock.jump(2)
            await trio.sleep(0.02)
            if (await maids_after_a_crash()).get(REIMU) == {"work_task": f"{TLM}farm"}:
                return
    pytest.fail("nothing was saved in two minutes")


async def test_a_maidbridge_reply_from_before_a_command_is_not_believed_after_it(nursery, autojump_clock):
    rig = await game_rig(nursery, "maidbridge")
    end, old_replies = rig.ends[0], []
    deliver = end.incoming.put

    def reorder(data):
        """Holds a reading of her status back until the command's answer, and then loses every reply."""
        request = next(
            each for each in map(json.loads, end.sent) if each["id"] == json.loads(data)["reply_to"]
        )
        if ".call." in request["type"]:
            deliver(data)
            end.incoming.delay += 0.1
            deliver(old_replies[0])
            end.incoming.put, end.incoming.black_hole = deliver, True
        elif request["payload"] == {"maid": {"uuid": rig.maids[0].id}, "category": "status"}:
            old_replies.append(data)
        else:
            deliver(data)

    end.incoming.put = reorder
    await until(lambda: old_replies)
    assert (await rig.switch("farm", timeout=0.5))["code"] == "OK"
    status = await rig.ask("query", maid=REIMU, category="status")
    assert f"{TLM}idle" in status["text"] and not status["fresh"]


async def test_frames_do_not_make_the_state_younger_while_a_snapshot_is_due(nursery, autojump_clock):
    rig = await script_rig(nursery)
    await rig.mod.send("catalog", **CATALOG)  # From here on, the mod holds its changes back.
    for _ in range(5):
        await trio.sleep(1)
        await rig.mod.send("heartbeat", seq=1, tick=0)
    context = await rig.ask("context", maid="Ann")
    assert context["age"] > 5 and not context["fresh"]


# The daemon, on a machine that has slept for eight hours once the file `slept` exists.
SLEEPER = """
import os, time
def clock_gettime(clock, real=time.clock_gettime):
    return real(clock) + 8 * 3600 * (clock == time.CLOCK_BOOTTIME and os.path.exists({slept!r}))
time.clock_gettime = clock_gettime
from bridge.app.cli import main
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a separate clock that counts suspends")
async def test_the_time_that_the_machine_slept_counts_as_age(folder, monkeypatch):
    monkeypatch.setattr(process, "MAIDLINK", [sys.executable, "-c", SLEEPER.format(slept=f"{folder}/slept")])
    async with process.daemon_process(folder, MOD_DIALS_IN) as daemon:
        mod = mod_at((await daemon.ask("status"))["listen"])
        async with dial(mod) as wire:
            await Script(wire).sync({"a": maid()})
            await daemon.until(lambda status: status["servers"]["s"]["maids"])
            (folder / "slept").touch()
            context = await daemon.ask("context", maid="Ann")
    assert context["age"] >= 8 * 3600 and not context["fresh"]
