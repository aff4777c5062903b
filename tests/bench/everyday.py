"""What users pay, with the same simulated world under each dialect. It runs in virtual time."""

from statistics import median

import trio
import trio.testing

from bridge.doors.mcp.tools import Tools
from bridge.sim.content import PLAYERS
from tests.support.rig import game_rig
from tests.support.tool_size import characters_in_a_request

MAIDS = 25
DIALECTS = ("native", "maidbridge")
# A model's calls for each question, when it takes the shortest way.
QUESTIONS = {
    "what is she doing": [("get_context", {"maid": "帕秋莉"})],
    "what is my maid carrying": [
        (
            "command_maids",
            {"tool": "query_game_context", "args": {"category_id": "equipment"}, "owner": "Alex"},
        )
    ],
    "who is hurt": [("get_roster", {})],
    "send all my maids farming": [
        ("command_maids", {"tool": "switch_work_task", "args": {"task_id": "种地"}, "owner": "Steve"})
    ],
    "what happened overnight": [("get_history", {"within": 28800})],
}


async def with_dialect(dialect):
    async with trio.open_nursery() as nursery:
        rig = await game_rig(nursery, dialect, MAIDS)
        rig.maids[10].name = "帕秋莉·诺蕾姬"
        for owner in PLAYERS:
            await rig.ask("bind", chat="c", owner=owner)
        await trio.sleep(30)
        served, ages = rig.mod.served, []
        for _ in range(600):
            await trio.sleep(0.1)
            ages += [rig.now("context", maid=each.id)["age"] for each in rig.maids]
        figures = {
            "requests to the game thread, each second": (rig.mod.served - served) / 60,
            "stated age of a context, median (s)": median(ages),
            "stated age of a context, greatest (s)": max(ages),
        }
        for her in rig.maids[3:6]:
            rig.world.hurt(her.id, 2.0)
        await trio.sleep(5)
        rig.world.kill(rig.maids[3].id)
        await trio.sleep(10)

        async def ask(request):
            return await rig.ask(request.name, **vars(request))

        tools = Tools(ask, read_only=False)
        figures["the list of MCP tools (characters)"] = characters_in_a_request(await tools.schemas())
        for question, calls in QUESTIONS.items():
            answers = [await tools.call(*call) for call in calls]
            assert not any(each["failed"] for each in answers), answers
            figures[f"{question}, in {len(calls)} call (characters)"] = sum(
                len(each["text"]) for each in answers
            )
        figures["a turn for all the maids (characters)"] = len(
            (await rig.ask("turn", chat="c", message=""))["text"]
        )
        nursery.cancel_scope.cancel()
    return figures


def measure():
    each = [
        trio.run(with_dialect, name, clock=trio.testing.MockClock(autojump_threshold=0)) for name in DIALECTS
    ]
    return {name: [figures[name] for figures in each] for name in each[0]}
