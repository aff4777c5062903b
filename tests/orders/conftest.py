import pytest
import trio

from tests.support import stage as stage_module
from tests.support.bot import bot_stage
from tests.support.rig import TLM

STEVE_IN_GROUP = {"chat": "group", "player": "Steve"}
OURS = {
    "id": "ours",
    "summary": "What our mod adds",
    "prompt": True,
    "items": [{"key": key, "label": key} for key in ("game_time", "maidlink_model", "maidlink_free_slots")],
}


@pytest.fixture
def start(nursery, monkeypatch):
    catalog = stage_module.VITAL_CATALOG
    monkeypatch.setitem(catalog, "categories", [*catalog["categories"], OURS])
    monkeypatch.setitem(catalog, "tasks", [{"id": TLM + each} for each in ("idle", "farm", "attack")])
    monkeypatch.setitem(catalog, "tools", [{"name": "check_work", "summary": "Why", "parameters": {}}])
    return lambda maids=None: bot_stage(nursery, maids, alerts="off")


async def order(stage, when, task="farm", maid="Ann", asker=STEVE_IN_GROUP):
    return await stage.bot(
        "call", maid=maid, tool="switch_work_task", args={"task_id": task}, when=when, **asker
    )


def tasks(stage):
    return [each["args"]["task_id"].removeprefix(TLM) for each in stage.commands]


async def outcomes(stage):
    entries = await stage.entries(kinds=["order"])
    return [each["data"].get("reason") or each["data"]["code"] for each in entries]


async def set_clock(stage, *times):
    for time in times:
        await stage.delta(set={"a": {"game_time": time}})
        await trio.sleep(70)
