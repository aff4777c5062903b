"""Every kind of asker asks through every method and door, and finds markers exactly where the rules allow.

What he should find is worked out here, from docs/privacy.md and with none of the daemon's code.
"""

import json
import re
from itertools import product
from random import Random
from typing import NamedTuple
from urllib.parse import quote

import pytest
import trio

from bridge.access.pairings import Pairing
from bridge.base.config.settings import ServerConfig
from bridge.base.errors import MaidlinkError
from bridge.base.methods import METHODS, Asked
from bridge.base.methods.declare import Stream
from bridge.chat.commands.table import COMMANDS
from bridge.doors.http.routes import OPERATIONS
from tests.access.marked_game import ACCOUNTS, CATEGORIES, MARKER, PERSONA, PLACE, TALK, marked_daemon
from tests.support.bot import BotStage
from tests.support.http import client
from tests.support.rig import ALEX, STEVE, until
from tests.support.stage import her

MAIDS = [f"s/{id}" for id in "abcd"]
KEYS = [key for _, keys in CATEGORIES.values() for key in keys]
# What each chat is bound to, and whose places it has. `group` has all the voices.
CHATS = {
    "group": ({STEVE, ALEX}, set()),
    "sharing": ({STEVE, ALEX}, {STEVE}),
    "trusting": ({STEVE, ALEX}, set()),  # It has control.
    "unbound": (set(), set()),
}
QUERIES = [{"tool": "query_game_context", "args": {"category_id": each}} for each in CATEGORIES]
OF_MODEL = [
    *({"tool": each["tool"], "args": each["args"] | {"maid": "everyone"}} for each in QUERIES),
    {"tool": "get_context", "args": {"maid": "everyone"}},
    {"tool": "get_roster", "args": {"show": list(CATEGORIES)}},
    {"tool": "get_roster", "args": {"containing": "at 4"}},
    {"tool": "get_history", "args": {}},
    {"tool": "get_history", "args": {"kinds": ["chat", "said"]}},
    {"tool": "list_maids", "args": {}},
    {"tool": "get_orders", "args": {}},
    {"tool": "get_report", "args": {"maid": "everyone"}},
    *({"tool": "read_maids", "args": {"what": what, "maid": "everyone"}} for what in ("history", "position")),
    {"tool": "tell_all", "args": {}},
    {"tool": "switch_work_task", "args": {"maid": "nobody", "task_id": "idle"}},
]
LINES = [
    "status",
    "where",
    "where all",
    "report",
    "history",
    "bag",
    "why",
    "bindings",
    "list",
    "tasks",
    "help",
    "ok",
    "orders",
]
# What is asked of each method. An empty list says that it was thought about, and why it is not asked.
REQUESTS = {
    "maid": [{"maid": her} for her in [*MAIDS, "Maid", "nobody"]],
    "context": [{"maid": her} for her in MAIDS],
    "query": [{"maid": her, "category": each} for her, each in product(MAIDS, [*CATEGORIES, "told", "?"])],
    "maids": [{"keys": KEYS}],
    "roster": [{}, {"show": [*CATEGORIES, "told"]}, {"show": KEYS}, {"containing": "at 4"}, {"show": ["?"]}],
    "tools": [{}, {"maid": MAIDS[0]}],
    "call": [{"maid": her} | each for her, each in product(MAIDS[:2], [*QUERIES, {"tool": "tell_all"}])],
    "call_many": [each | {"owner": owner} for each, owner in product(QUERIES, ["Steve", "Alex"])],
    "model_tools": [{}, {"brief": True}],
    "model_call": OF_MODEL,
    "turn": [
        {"message": "Maid A"},
        {"message": "", "brief": True},
        *({"message": "", "maid": m} for m in MAIDS),
    ],
    "history": [
        {},
        {"limit": 1000},
        {"kinds": ["command", "addon_dug"]},
        {"maid": MAIDS[2]},
        {"owner": "Steve"},
    ],
    "report": [{}, {"maid": MAIDS[2]}, {"owner": "Steve"}],
    "tail": [{"after": 0}],
    "chat_command": [{"line": line, "admin": True} for line in LINES],
    "say": [{"reply_to": id, "text": ""} for id in range(1, 4)],
    "decline": [{"reply_to": 10**6, "reason": "busy"}],
    "confirm": [{}],
    "orders": [{}, {"maid": MAIDS[0]}],
    "cancel": [{"order": 10**6}],
    "forget": [{"maid": "d"}, {"talk": True}],  # With no `confirm` it only lists.
    "bindings": [{}],
    "unbind": [{"maid": "nobody"}],
    "chat_settings": [{}],
    "pairings": [{}],
    "plugins": [{}],
    "status": [{}],
    "help": [{}],
    "bind": [],  # `try_to_share` asks it.
    "watch": [],  # It names no chat, and `test_streams_of_changes_and_of_posts` asks it and the next.
    "outbox": [],
    **{name: [] for name in ("trace", "resync", "reload", "stop")},  # Only the socket has these.
    **{name: [] for name in ("wake", "introduce", "delivered", "retold", "pair", "unpair")},  # About no maid.
}


class Who(NamedTuple):
    door: str  # "socket", or the name of an HTTP client.
    chat: str | None
    player: str | None
    private: bool
    by_account: bool

    def params(self, method):
        """None if the method cannot be asked in this way."""
        taken, chat = METHODS[method].params(), self.chat
        given = {"chat": f"bot/{chat}" if chat and self.door == "socket" else chat}
        if self.by_account:
            given["account"] = ACCOUNTS.get(self.player, "qq:stranger")
        else:
            given["player"] = self.player
        given = {key: value for key, value in (given | {"private": self.private}).items() if value}
        is_missing = any(
            taken[key].required and key not in given for key in taken.keys() & {"chat", "account"}
        )
        return None if is_missing or given.keys() - taken.keys() else given

    @property
    def is_somebody(self):
        return self.by_account or self.player is not None


EVERYBODY = [
    *(
        Who("bot", chat, player, private, by_account)
        for chat, player, private, by_account in product(
            [None, *CHATS], [None, STEVE, ALEX], [False, True], [False, True]
        )
    ),
    *(
        Who("socket", chat, player, bool(player), False)
        for chat in (None, "group")
        for player in (None, ALEX)
    ),
    *(Who("other", chat, None, False, False) for chat in (None, "group")),
]


def may_find(who, mark, *, for_model, in_entries):
    """`in_entries` is a result's entries, as against its text."""
    if who.private and who.player == mark.owner:
        return True
    if mark.fact == PLACE:
        return who.chat is None or (who.door != "other" and mark.owner in CHATS[who.chat][1])
    if mark.fact == PERSONA:
        return who.chat is None and not for_model
    has_her_voice = who.door != "other" and who.chat in (None, "group")
    return in_entries and mark.kept_in == "journal" and has_her_voice and not (for_model or who.is_somebody)


async def over_socket(live, method, params):
    lines = await live.connect()
    async with lines.stream:
        await lines.send(method, **params)
        answer = await lines.read()
        if not (issubclass(METHODS[method], Stream) and "result" in answer):
            return answer.get("result", answer)
        entries = []
        while not entries or entries[-1]["kind"] != "missed":
            entries.append((await lines.read())["params"])
        return {"entries": entries}


async def over_http(http, method, params):
    fitting = (
        each for each in OPERATIONS if each.method.name == method and {*each.route.in_path} <= {*params}
    )
    if (operation := next(fitting, None)) is None:  # HTTP has no way to ask so.
        return {}
    route, params = operation.route, dict(params)
    path = route.path.format(**{key: quote(str(params.pop(key)), safe="") for key in route.in_path})
    body = params.pop("args", {}) if operation.body_is_args else params if operation.in_body else None
    query = {} if operation.in_body else params
    async with http.stream(route.verb, path, json=body, params=query) as response:
        assert response.status_code != 500
        if "event-stream" not in response.headers["content-type"]:
            return json.loads(await response.aread())
        entries = []
        async for line in response.aiter_lines():
            if line.startswith("data:") and "kind" in (entry := json.loads(line[5:])):
                entries.append(entry)
                if entry["kind"] == "missed":
                    break
        return {"entries": entries}


async def over_mcp(http, request):
    call = {"name": request["tool"], "arguments": request["args"]}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    return (await http.post("/mcp", json=message, headers={"Accept": "application/json"})).json()


async def set_the_scene(live, game):
    for chat, (owners, sharers) in CHATS.items():
        for owner in owners:
            rights = {"access": "control" if chat == "trusting" else "read", "voice": chat == "group"}
            await live.ask("bind", chat=f"bot/{chat}", owner=owner, share=owner in sharers, **rights)
    for id in "abcd":
        await game.live_a_little(id)
    await game.give_away("c")
    await game.live_a_little("c")
    for id in "abc":
        await game.give_orders(id)
    await game.die("d")
    await game.event("hurt", n=next(game.numbers) + 1)  # The gap is a `missed`, which ends every `tail`.
    await until(lambda: game.acked > 11)


def check(who, method, answer, marks):
    """Gives the markers that were found."""
    entries = answer.pop("entries", []) if isinstance(answer, dict) else []
    found = set()
    for part, in_entries in ((answer, False), (entries, True)):
        for marker in MARKER.findall(json.dumps(part)):
            mark = marks[marker]
            for_model = issubclass(METHODS[method], Asked) and METHODS[method].for_model
            assert may_find(who, mark, for_model=for_model, in_entries=in_entries), (who, method, mark)
            found.add(marker)
    return found


async def try_to_share(ask, who):
    """An admin of the bot, a stranger and another player all try to open places that are not theirs."""
    if who.chat and (who.door != "socket" or who.is_somebody):
        for owner in {STEVE, ALEX} - {who.player}:
            assert "error" in await ask("bind", who.params("bind") | {"owner": owner, "share": True})


def test_every_method_is_known():
    assert REQUESTS.keys() == METHODS.keys()


@pytest.mark.parametrize("seed", range(4))
async def test_markers_are_found_exactly_where_the_rules_allow(folder, nursery, monkeypatch, seed):
    """The seed deals the maids out. Together the seeds have every kind of asker."""
    async with (
        marked_daemon(folder, nursery, monkeypatch, Random(seed)) as (live, game),
        client(live, "bot") as bot,
        client(live, "other") as other,
    ):
        await set_the_scene(live, game)
        for who in Random(0).sample(EVERYBODY, len(EVERYBODY))[seed::4]:
            http, found = {"bot": bot, "other": other}.get(who.door), set()

            async def ask(method, params, http=http):
                return await (over_http(http, method, params) if http else over_socket(live, method, params))

            await try_to_share(ask, who)
            for method, requests in REQUESTS.items():
                if (asker := who.params(method)) is not None:
                    for request in requests:
                        found |= check(who, method, await ask(method, request | asker), game.marks)
            if http and not (who.chat or who.is_somebody):
                for request in OF_MODEL:
                    answer = await over_mcp(http, request)
                    assert "result" in answer or "Unknown tool" in answer["error"]["message"]
                    found |= check(who, "model_call", answer, game.marks)
            owed = {
                key
                for key, mark in game.marks.items()
                if may_find(who, mark, for_model=False, in_entries=True)
            }
            assert found == owed, (who, [game.marks[each] for each in found ^ owed])


async def test_a_search_does_not_tell_whether_a_guess_is_right(folder, nursery, monkeypatch):
    async with marked_daemon(folder, nursery, monkeypatch, Random(0)) as (live, game):
        await set_the_scene(live, game)
        for marker, mark in game.marks.items():
            for chat in ("group", "sharing"):
                found = await live.ask("roster", chat=f"bot/{chat}", containing=marker)
                is_shared = mark.fact == PLACE and mark.kept_in == "values" and mark.owner in CHATS[chat][1]
                assert bool(found["maids"]) == is_shared, (chat, mark)
                assert "held back" in found["text"]


async def test_streams_of_changes_and_of_posts(folder, nursery, monkeypatch):
    async with marked_daemon(folder, nursery, monkeypatch, Random(0)) as (live, game):
        bot, items, changes = live.service.caller(live.service.config.clients[0]), [], []

        async def follow(method, kept, task_status):
            with await live.ask(method, bot) as feed:
                task_status.started()
                while True:
                    kept += await feed.next()

        await live.ask("introduce", bot)
        for chat in CHATS:
            await live.ask("chat_settings", bot, chat=chat, alerts="text")
        async with trio.open_nursery() as following:
            await following.start(follow, "outbox", items)
            await following.start(follow, "watch", changes)
            game.maids["d"] = game.marked_maid("d", STEVE)
            await game.delta(add={"d": game.maids["d"]})
            await set_the_scene(live, game)
            await until(lambda: sum("died" in item["text"] for item in items) == 3)
            following.cancel_scope.cancel()
        posts = {item["chat"]: MARKER.findall(item["text"]) for item in items if "died" in item["text"]}
        assert {chat: len(found) for chat, found in posts.items()} == {
            "group": 0,
            "sharing": 2,
            "trusting": 0,
        }
        for item in items:
            if item["kind"] == "line":
                assert [game.marks[each].owner for each in MARKER.findall(item["text"])] == [item["player"]]
        assert TALK not in {
            game.marks[each].fact for each in MARKER.findall(str(changes)) if each in game.marks
        }


# A world that the chats may not see. One of its players is Steve's account under another name.
OTHER, ALIAS = (f"00000000-0000-4000-8000-0000000000{end}" for end in ("77", "00"))
HIDDEN = {
    "p": her("Cat 4711901", OTHER, owner_name="Kimberlyanne_Robertson_Jones4711904"),
    "q": her("Cat 4711902", ALIAS, owner_name="Steve4711905"),
    "r": her("Ann 4711903"),
}
# Each fits some of those in part, or nearly, but none is a whole name.
MAID_GUESSES = ["Cat", "Ann", "at", "4711", "nobody"]
OWNER_GUESSES = ["Kimberlyanne_Robertson_Jones4711", "Steve4711_90", "小王"]


def guesses():
    """As REQUESTS, and then with a guess for every param that takes a name."""
    for method, requests in REQUESTS.items():
        taken = METHODS[method].params()
        for request in [{"owner": "Steve", "voice": False}] if method == "bind" else requests:
            if not issubclass(METHODS[method], Stream) and "chat" in taken:
                yield method, request
                for key, names in ("maid", MAID_GUESSES), ("owner", OWNER_GUESSES):
                    for name in names if key in taken else ():
                        bare = {"access": "read"} if method == "bind" else request
                        yield method, bare | {key: name}
                    for name in names if method == "model_call" else ():
                        yield method, request | {"args": request["args"] | {key: name}}
    for command, name in product(COMMANDS, [*MAID_GUESSES, *(f"owner {each}" for each in OWNER_GUESSES)]):
        yield "chat_command", {"line": f"{command.name} {name}", "admin": True}
    for line in "bind owner \ufffc", "status \ufffc":
        yield "chat_command", {"line": line, "admin": True, "mentions": [{"account": "qq:1"}]}


@pytest.mark.parametrize("where", ["the open save", "a closed save", "another server"])
@pytest.mark.parametrize(
    ("chat", "account"), [("group", "qq:1"), ("group", "qq:9"), ("group", None), ("unbound", "qq:9")]
)
async def test_no_hint_names_anybody_of_a_world_that_he_may_not_see(
    nursery, autojump_clock, where, chat, account
):
    groups = {"a": her(), "b": her("Bea", ALEX)}
    stage = BotStage(nursery, groups, commands_per_second=10**4, burst=10**4)
    stage.world = "group's"
    await stage.start()
    for owner in STEVE, ALEX:
        await stage.bot("bind", chat="group", owner=owner, these_worlds=True)
    if where == "another server":
        stage.world, stage.maids = "hidden", HIDDEN
        await stage.rig.servers.apply({name: ServerConfig(name, "ws://game") for name in "st"})
        await stage.live("t")
    else:
        await stage.open("hidden", HIDDEN)
    hidden = (await stage.ask("maid", maid="p"))["world"]
    if where == "a closed save":
        await stage.open("group's", groups)
    await stage.service.pairings.change(
        [
            Pairing("bot/", "qq:1", "s", "bot/group", STEVE, "Steve", "小王"),
            Pairing("bot/", "qq:1", hidden, "bot/his", ALIAS, HIDDEN["q"]["owner_name"]),
            Pairing("bot/", "qq:4711906", hidden, "bot/hers", ALEX, "Alex"),
        ]
    )
    asked, leaks = 0, []
    for method, request in guesses():
        taken = METHODS[method].params()
        if account is None and (method == "chat_command" or method in ("bind", "unbind", "turn")):
            continue  # With no person, these answer the program itself, which may look beyond its chat.
        params = request | {"chat": chat} | ({"account": account} if account and "account" in taken else {})
        before = list(stage.service.bindings.of_chat(f"bot/{chat}").values())
        try:
            answer = await stage.bot(method, **params)
            # A program chooses whom it binds or takes a turn about, and an admin a chat's first binding.
            is_let_in = not before and stage.service.bindings.of_chat(f"bot/{chat}")
            if is_let_in or method == "bind" or (method == "turn" and "maid" in request):
                answer = ""
        except MaidlinkError as error:
            answer = [str(error), error.data]
        if re.search(r"471190\d", str(answer)):
            leaks.append((method, request, answer))
        await stage.service.bindings.remove(list(stage.service.bindings.of_chat(f"bot/{chat}").values()))
        for binding in before:
            await stage.service.bindings.put(binding)
        asked += 1
    assert asked > 400 and not leaks, "\n".join(str(each)[:290] for each in leaks)
    if where != "a closed save":
        assert "4711901" in str(
            await stage.bot(
                "chat_command", chat="admin", account="qq:9", line="bind Cat", admin=True, private=True
            )
        )
