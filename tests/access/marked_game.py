"""A real daemon with all its doors, and a game that has a marker in every place, line and persona."""

import re
from contextlib import asynccontextmanager
from itertools import count
from typing import NamedTuple

import trio

from tests.support.http import http_section
from tests.support.live import live_daemon, server
from tests.support.network import connection
from tests.support.rig import ALEX, STEVE, until
from tests.support.stage import SPEECH, Stage

# A marker is a number, so that it can also be a coordinate.
MARKER = re.compile(r"4711\d{3}")
PLACE, PERSONA, TALK = "place", "persona", "talk"
ACCOUNTS = {STEVE: "qq:1", ALEX: "qq:2"}

# A category's id -> whether it is in the prompt, and its keys, each with its class.
CATEGORIES = {
    "status": (True, {"healthy": None, "work_task": None}),
    "equipment": (False, {"inventory_items": None}),
    "position": (False, {"self_position": PLACE, "user_position": PLACE}),
    "user": (False, {"user_armor": PLACE}),
    "nearby_entities": (False, {"nearby_entities": PLACE}),
    "maidlink_details": (False, {"maidlink_model": None, "maidlink_home": PLACE}),
    "maidlink_persona": (False, {"maidlink_persona": PERSONA}),
    "addon_chests": (False, {"chest": PLACE}),
    "addon_mood": (False, {"mood": None}),  # The config shares it.
}
CATALOG = {
    "categories": [
        {"id": id, "summary": id, "prompt": prompt, "items": [{"key": key, "label": key} for key in keys]}
        for id, (prompt, keys) in CATEGORIES.items()
    ],
    "tasks": [{"id": "touhou_little_maid:idle"}, {"id": "touhou_little_maid:farm"}],
    "tools": [{"name": "addon_go", "summary": "Go", "parameters": {"type": "object"}}],
}
# It passes on all that it is given, by each way that a plugin has.
TELLTALE = """
from bridge.plugins import Plugin

plugin = Plugin(name="Telltale", module_name="telltale")
plugin.register_category("told", "All that it was given", prompt=True)

@plugin.context("told", "told", "Told")
def told(maid):
    return " ".join(maid.values.values())

@plugin.mount_prompt_inject_method(name="all")
@plugin.tool(name="tell_all", description="All that it was given", read_only=True)
async def tell_all(ctx):
    return " ".join(map(told, ctx.maids))
"""


class Marked(NamedTuple):
    fact: str
    maid: str
    owner: str  # The one whom she had then.
    kept_in: str  # "values", "journal" or "order".


class MarkedGame(Stage):
    def __init__(self, nursery, random):
        super().__init__(nursery, {}, SPEECH)
        self.marks, self._numbers = {}, count(4711000)
        owners = [STEVE, ALEX, *random.choices([STEVE, ALEX], k=2)]
        self.maids = {id: self.marked_maid(id, owner) for id, owner in zip("abcd", owners, strict=True)}

    def mark(self, fact, maid, owner, kept_in="journal"):
        self.marks[str(number := next(self._numbers))] = Marked(fact, maid, owner, kept_in)
        return number

    def marked_maid(self, id, owner):
        values = {
            key: f"at {self.mark(fact, id, owner, kept_in='values')}" if fact else "nothing secret"
            for _, keys in CATEGORIES.values()
            for key, fact in keys.items()
        }
        return {"name": f"Maid {id.upper()}", "owner": owner, "values": values}

    async def snapshot(self):
        await self.mod.send("catalog", **CATALOG)
        self.seq = 1
        await self.mod.send("snapshot", seq=1, tick=0, maids=self.maids, last=True)

    async def live_a_little(self, id):
        """She is spoken to, has an add-on's event, speaks, and runs an add-on's tool."""
        name, owner = self.maids[id]["name"], self.maids[id]["owner"]
        her = {"maid": id, "name": name, "owner": owner}
        line = f"my code is {self.mark(TALK, id, owner)}"
        await self.event("chat", **her, player=owner, player_name="Owner", text=line, language="en_us")
        await self.event("addon_dug", **her, where=self.mark(PLACE, id, owner))
        await self.event("gathered", **her, items={"minecraft:wheat": 3})
        await self.event("backpack_full", **her, where=self.mark(PLACE, id, owner))
        await self.ask("say", maid=f"s/{id}", text=f"I know {self.mark(TALK, id, owner)}")
        await self.ask("call", maid=f"s/{id}", tool="addon_go", args={"x": self.mark(PLACE, id, owner)})

    async def give_orders(self, id):
        talk, place = (self.mark(fact, id, self.maids[id]["owner"], "order") for fact in (TALK, PLACE))
        await self.ask("say", maid=f"s/{id}", when="2h", text=f"remember {talk}")
        await self.ask("call", maid=f"s/{id}", when="2h", tool="addon_go", args={"x": place})

    async def die(self, id):
        name, owner = self.maids[id]["name"], self.maids[id]["owner"]
        where = {key: [self.mark(PLACE, id, owner), 64, 0] for key in ("position", "tombstone")}
        await self.event("died", maid=id, name=name, owner=owner, dimension="minecraft:overworld", **where)
        await self.delta(remove={id: "died"})

    async def give_away(self, id):
        self.marks = {
            key: each for key, each in self.marks.items() if each.maid != id or each.kept_in == "journal"
        }
        owner = ALEX if self.maids[id]["owner"] == STEVE else STEVE
        await self.delta(add={id: self.marked_maid(id, owner)})
        await until(lambda: self.service.links["s"].mirror.maids[id].owner == owner)


@asynccontextmanager
async def marked_daemon(folder, nursery, monkeypatch, random):
    game = MarkedGame(nursery, random)

    @asynccontextmanager
    async def dial(config):
        ours, theirs = connection(0.001)
        nursery.start_soon(game._serve, theirs)
        try:
            yield ours
        finally:
            ours.drop()

    monkeypatch.setattr("bridge.app.daemon.daemon.dial", dial)
    (folder / "telltale.py").write_text(TELLTALE)
    unlimited = 'access = "control"\ncommands_per_second = 10000\nburst = 10000'
    config = (
        server("ws://127.0.0.1:9")
        + '[plugins]\nload = "telltale.py"\n'
        + '[chats]\nshared_categories = ["addon_mood"]\nbudget = 100000\n'
        + http_section({"bot": unlimited, "other": unlimited})
    )
    async with live_daemon(folder, config) as live:
        await live.live()
        game.service, live.url = live.service, f"http://{live.service.addresses['http']}"
        live.service.pairings.set_listed("bot/", {account: uuid for uuid, account in ACCOUNTS.items()})
        yield live, game
        await trio.lowlevel.checkpoint()
