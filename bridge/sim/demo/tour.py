"""The steps of the demo. Each prints what the daemon really said, and checks it."""

import json
import re
import textwrap
from contextlib import suppress
from typing import Any

from bridge.base.dialects import MAIDBRIDGE, NATIVE
from bridge.base.system.signals import USER, treat_any_stop_as_ctrl_c
from bridge.base.system.wording import shell_line_for, shell_line_to_follow
from bridge.base.text import one_line
from bridge.sim.content import TLM
from bridge.sim.demo.processes import DemoFailed, wait_for
from bridge.sim.demo.stage import Stage, open_stage

MAID = "博丽灵梦"
SECOND_MAID = "十六夜咲夜"
ALEXS_MAID = "琪露诺"
CHAT = "friends"


def run_demo(dialect: str, once: bool, mod: bool = False, loader: str = "neoforge") -> int:
    treat_any_stop_as_ctrl_c()
    finished = False
    with suppress(KeyboardInterrupt), open_stage(dialect, loader if mod else None) as stage:
        if mod:
            _introduce_mod(stage)
        else:
            print(f"A simulated game ({dialect} dialect) and the daemon are running, joined by a websocket.")
        if dialect == MAIDBRIDGE.name and not mod:
            _name_tags(stage)
        _reads(stage)
        if mod:
            _aliases(stage)
        _switches(stage)
        _everyday(stage)
        _speech(stage)
        STALLS[dialect](stage)
        _cut(stage)
        _death(stage, knows_deaths=dialect == NATIVE.name)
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


def _task(stage: Stage, name: str = MAID) -> str:
    """Her task, once it is live."""
    maid = wait_for("fresh state", lambda: (found := stage.ask("maid", maid=name))["fresh"] and found)
    return str(maid["values"]["work_task"])


def _switch(stage: Stage, task: str, code: str, **params: Any) -> None:
    result = stage.ask("call", maid=MAID, tool="switch_work_task", args={"task_id": task}, **params)
    _say(f"switch_work_task {task} -> {result['code']}: {result['text']}")
    _expect(result["code"] == code, code)


def _introduce_mod(stage: Stage) -> None:
    jar = stage.game.hear("loaded ").split()[-1]
    print(f"A stand-in for Minecraft has loaded {jar}, which has dialled the daemon.")
    print(f"In its hello the mod calls itself: {_server(stage)['mod']}")
    maids = json.loads(stage.game.tell("dump"))["maids"].values()
    _expect(not any(maid["tagged"] for maid in maids), "maids without name tags")
    print("No maid has a name tag. The server knows only translation keys, and the mod reads the model pack.")


def _name_tags(stage: Stage) -> None:
    _step("MaidBridge cannot translate a model's name, so Steve puts name tags on two of his maids")
    for name in (MAID, SECOND_MAID):
        stage.game.tell(f"name {name} {name}")
    wait_for("their names", lambda: {MAID, SECOND_MAID} <= {each["name"] for each in stage.ask("maids")})


def _alexs_maid(stage: Stage) -> str:
    """She has no name tag, so through MaidBridge only a word of her model's key finds her."""
    return "Cirno" if _server(stage)["dialect"] == MAIDBRIDGE.name else ALEXS_MAID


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


def _aliases(stage: Stage) -> None:
    _step("Her model's name in another language finds her too")
    for alias in ("Reimu Hakurei", "靈夢"):
        _say(f"{alias} is {(name := stage.ask('maid', maid=alias)['name'])}")
        _expect(name == MAID, f"{alias} to find {MAID}")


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


def _everyday(stage: Stage) -> None:
    _step("A chat is bound to Steve's maids and to one of Alex's. Somebody asks how they all are")
    stage.ask("bind", chat=CHAT, owner="Steve", voice=True)
    stage.ask("bind", chat=CHAT, maid=_alexs_maid(stage))
    stage.game.tell(f"hurt {ALEXS_MAID} 3")

    def roster() -> str | None:
        text = str(stage.ask("roster", chat=CHAT)["text"])
        return text if re.search(r"\(Alex\): \S+ badly hurt", text) else None

    _say(text := wait_for("her injury in the roster", roster))
    _expect(text.index("(Alex)") < text.index(MAID), "the badly hurt to come first")

    _step("Steve says 让灵梦和咲夜去种地. One call takes his nicknames, and his word for the task")
    order = {"tool": "switch_work_task", "args": {"task_id": "种地"}, "maids": ["灵梦", "咲夜"]}
    answer = stage.ask("call_many", chat=CHAT, player="Steve", timeout=10, **order)
    _say(answer["text"])
    codes = {each["name"]: each["code"] for each in answer["results"]}
    _expect(codes == {MAID: "OK", SECOND_MAID: "OK"}, "both to obey")
    _expect(all(_task(stage, name) == TLM + "farm" for name in codes), "both to be farming")


def _speech(stage: Stage) -> None:
    _step("Steve speaks to her in the game. The chat that has her voice hears it, and answers")
    lines = stage.tail(chat=CHAT, kinds=["chat"])
    stage.game.tell(f"chat {MAID} 你在做什么？")
    line = wait_for("his line", lambda: lines)[0]
    _say(f"The chat gets: {line['text']}")
    _expect((line["data"]["player_name"], line["data"]["text"]) == ("Steve", "你在做什么？"), "his own words")
    result = stage.ask("say", chat=CHAT, reply_to=line["id"], text="我在种地。", timeout=10)
    _say(f"say 我在种地。 -> {result['code']}: {result['text']}")
    _say(f"The game shows: {(bubble := stage.game.hear('bubble '))}")
    _expect(result["code"] == "OK" and bubble == f"bubble {MAID}: 我在种地。", "the answer in her bubble")


def _stall_native(stage: Stage) -> None:
    _step("The game stalls for 3 s. A command times out, and never runs later")
    stage.game.tell("stall 3")
    _switch(stage, "attack", "UNKNOWN", timeout=0.5)
    _say(f"The game wakes, and says: {stage.game.hear('command ')}")
    wait_for("the game's late answer", lambda: _server(stage)["counters"]["late_results"])
    _say(f"Her task is still {(task := _task(stage))}")
    _expect(task == TLM + "farm" and "EXPIRED" in stage.game.hear("command "), "the command to expire")


def _stall_maidbridge(stage: Stage) -> None:
    _step("The game stalls for 3 s. MaidBridge cannot cancel, so the model is told that, and made to wait")
    stage.game.tell("stall 3")
    _switch(stage, "attack", "UNKNOWN", timeout=0.5)
    _switch(stage, "melon", "BUSY")
    wait_for("the late command to show", lambda: _task(stage) == TLM + "attack")
    _say(f"The game wakes, and the first command does run: her task is {_task(stage)}")


STALLS = {NATIVE.name: _stall_native, MAIDBRIDGE.name: _stall_maidbridge}


def _cut(stage: Stage) -> None:
    _step("The link is cut. Her last state is still served, marked as old")
    task = _task(stage)
    stage.game.tell("cut 2")
    wait_for("old state", lambda: not stage.ask("context", maid=MAID)["fresh"])
    old = stage.ask("context", maid=MAID)
    _say("…\n" + "\n".join(old["text"].splitlines()[-3:]))
    _expect(task in old["text"] and "- Data status: " in old["text"], "her last state, marked as old")
    _switch(stage, "melon", "OFFLINE")
    _expect(_task(stage) == task, "the same task afterwards")
    _say(f"The link comes back by itself, and is {(state := _server(stage)['state'])}.")
    _expect(state == "live", "a live link")


def _death(stage: Stage, knows_deaths: bool) -> None:
    _step(f"The daemon is stopped, and {ALEXS_MAID} dies. When it runs again, the chat is told once")
    old_id = stage.ask("maid", maid=_alexs_maid(stage))["id"]
    last_read = stage.ask("history", chat=CHAT)["newest"]
    stage.stop_daemon()
    stage.game.tell(f"kill {ALEXS_MAID}")
    stage.start_daemon()
    news = stage.tail(chat=CHAT, maid=old_id, kinds=["died", "left", "arrived", "revived"], after=last_read)
    alert = wait_for("the news", lambda: news)[0]
    _say(alert["text"])
    if knows_deaths:
        facts = alert["data"]
        _expect(alert["kind"] == "died" and facts.get("by") == "Zombie", "her death, and the killer")
        _expect("position" not in facts and "places" in alert["held_back"], "her place to be held back")
    else:
        _say("MaidBridge shows only that she is gone, so no more is claimed.")
        _expect(alert["kind"] == "left" and not alert["data"]["seen"], "a departure without a cause")

    _step("She is revived with a new UUID, and is still the chat's maid")
    stage.game.tell(f"revive {ALEXS_MAID}")
    revival = wait_for("her revival", lambda: [each for each in news if each["kind"] == "revived"])[0]
    _say(revival["text"])
    _expect(news == [alert, revival], "one entry for the death, and one for the revival")
    _expect(revival["data"] == {"was": old_id, "guessed": not knows_deaths}, "a guess only on MaidBridge")
    maid = stage.ask("maid", maid=_alexs_maid(stage), chat=CHAT)
    _say(f"The chat was bound to {old_id[:8]}, and now finds {maid['id'][:8]}.")
    _expect(maid["present"] and maid["id"] == revival["maid"] != old_id, "the binding to follow her")


def _suggest(stage: Stage, mod: bool) -> None:
    # A JVM uses these signals itself.
    stall = f"   kill -USR1 {stage.game.process.pid}   # stalls the game for 5 s; -USR2 cuts the link\n"
    print(
        f"""
Both are still running. In a second terminal, try:

   {shell_line_for(stage.socket)}
   maidlink top
   maidlink history --within 8h
   maidlink say --maid 灵梦 回家吃饭了
   maidlink context {MAID}
   maidlink call {MAID} switch_work_task task_id=brew_tea
   maidlink query {MAID} teahouse
   maidlink watch {MAID}
{stall if USER and not mod else ""}   {shell_line_to_follow(str(stage.log))}

Ctrl-C stops both.""",
        flush=True,
    )
