"""The steps of the demo. Each prints what the daemon really said, and checks it."""

import os
import shlex
import signal
import sys
import textwrap
from contextlib import suppress
from typing import Any

from bridge.demo.processes import DemoFailed, wait_for
from bridge.demo.stage import Stage, open_stage
from bridge.dialects import MAIDBRIDGE, NATIVE
from bridge.sim.content import TLM
from bridge.text import one_line

MAID = "博丽灵梦"


def run_demo(dialect: str, once: bool, mod: bool = False) -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    finished = False
    with suppress(KeyboardInterrupt), open_stage(dialect, mod) as stage:
        if mod:
            _introduce_mod(stage)
        else:
            print(f"A simulated game ({dialect} dialect) and the daemon are running, joined by a websocket.")
        _reads(stage)
        _switches(stage)
        STALLS[dialect](stage)
        _cut(stage)
        print("\nEvery step gave what it should.", flush=True)
        finished = True
        if not once:
            _suggest(stage, mod)
            stage.game.process.wait()
    return 0 if finished else 130


def _step(title: str) -> None:
    print(f"\n== {title}", flush=True)


def _say(text: str) -> None:
    print(textwrap.indent(text, "   "), flush=True)


def _expect(holds: object, what: str) -> None:
    if not holds:
        raise DemoFailed(f"the demo expected {what}")


def _server(stage: Stage) -> Any:
    return stage.ask("status")["servers"]["demo"]


def _task(stage: Stage) -> str:
    """Her task, once it is live."""
    maid = wait_for("fresh state", lambda: (found := stage.ask("maid", maid=MAID))["fresh"] and found)
    return str(maid["values"]["work_task"])


def _switch(stage: Stage, task: str, code: str, **params: Any) -> None:
    result = stage.ask("call", maid=MAID, tool="switch_work_task", args={"task_id": task}, **params)
    _say(f"switch_work_task {task} -> {result['code']}: {result['text']}")
    _expect(result["code"] == code, code)


def _introduce_mod(stage: Stage) -> None:
    jar = stage.hear("loaded ").split()[-1]
    print(f"A stand-in for Minecraft has loaded {jar}, which has dialled the daemon.")
    print(f"In its hello the mod calls itself: {_server(stage)['mod']}")


def _reads(stage: Stage) -> None:
    _step("The maids are mirrored")
    _task(stage)
    maids = stage.ask("maids")
    for maid in maids:
        _say(f"{maid['id'][:8]}  {maid['owner_name']:<5}  {one_line(maid['name'])}")
    _expect(len(maids) >= 3, "three maids or more")

    _step("A player's message, as the model gets it")
    text = stage.ask("turn", chat="demo", maid=MAID, message="你在做什么？")["text"]
    _say(text)
    _expect(
        text.startswith("<context>\n- Time: ") and text.endswith("idle\n</context>\n你在做什么？"),
        "a live block",
    )

    _step("The model asks for more. The mirror answers, and the game is not asked")
    result = stage.ask("call", maid=MAID, tool="query_game_context", args={"category_id": "equipment"})
    _say(result["text"])
    _expect(result["fresh"] and "[Iron Sword]x1" in result["text"], "a sword in her backpack")


def _switches(stage: Stage) -> None:
    _step("Task switches, with each of the four results")
    for task, code in [
        ("attack", "OK"),
        ("attack", "NO_CHANGE"),
        ("fishing", "MISSING_REQUIRED_ITEM"),
        ("honey", "PARTIAL_OK"),
    ]:
        _switch(stage, task, code, timeout=10)
        _expect(stage.ask("maid", maid=MAID)["values"]["work_task"] == TLM + task, "to read its own write")


def _stall_native(stage: Stage) -> None:
    _step("The game stalls for 3 s. A command times out, and never runs later")
    stage.tell_game("stall 3")
    _switch(stage, "farm", "UNKNOWN", timeout=0.5)
    _say(f"The game wakes, and says: {stage.hear('command ')}")
    wait_for("the game's late answer", lambda: _server(stage)["counters"]["late_results"])
    _say(f"Her task is still {(task := _task(stage))}")
    _expect(task == TLM + "honey" and "EXPIRED" in stage.hear("command "), "the command to expire")


def _stall_maidbridge(stage: Stage) -> None:
    _step("The game stalls for 3 s. MaidBridge cannot cancel, so the model is told that, and made to wait")
    stage.tell_game("stall 3")
    _switch(stage, "farm", "UNKNOWN", timeout=0.5)
    _switch(stage, "melon", "BUSY")
    wait_for("the late command to show", lambda: _task(stage) == TLM + "farm")
    _say(f"The game wakes, and the first command does run: her task is {_task(stage)}")


STALLS = {NATIVE.name: _stall_native, MAIDBRIDGE.name: _stall_maidbridge}


def _cut(stage: Stage) -> None:
    _step("The link is cut. Her last state is still served, marked as old")
    task = _task(stage)
    stage.tell_game("cut 2")
    wait_for("old state", lambda: not stage.ask("context", maid=MAID)["fresh"])
    old = stage.ask("context", maid=MAID)
    _say("…\n" + "\n".join(old["text"].splitlines()[-3:]))
    _expect(task in old["text"] and "- Data status: " in old["text"], "her last state, marked as old")
    _switch(stage, "melon", "OFFLINE")
    _expect(_task(stage) == task, "the same task afterwards")
    _say(f"The link comes back by itself, and is {(state := _server(stage)['state'])}.")
    _expect(state == "live", "a live link")


def _suggest(stage: Stage, mod: bool) -> None:
    # A JVM uses these signals itself.
    stall = f"   kill -USR1 {stage.game.process.pid}   # stalls the game for 5 s; -USR2 cuts the link\n"
    programs = shlex.quote(os.path.dirname(sys.executable))
    print(
        f"""
Both are still running. In a second terminal, try:

   export PATH={programs}:"$PATH" MAIDLINK_SOCKET={shlex.quote(stage.socket)}
   maidlink top
   maidlink context {MAID}
   maidlink call {MAID} switch_work_task task_id=brew_tea
   maidlink query {MAID} teahouse
   maidlink watch {MAID}
{"" if mod else stall}   tail -f {shlex.quote(str(stage.log))}

Ctrl-C stops both.""",
        flush=True,
    )
