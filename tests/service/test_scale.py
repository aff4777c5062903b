"""Work that must not grow with the number of maids or chats. It is counted, not timed."""

import json
import sys
from contextlib import contextmanager

import pytest

from bridge.access.bindings import OWNER, Binding
from bridge.base import jsontext
from tests.support.live import live_daemon
from tests.support.rig import ALEX, STEVE
from tests.support.stage import her, staged


@contextmanager
def counting_calls():
    """Of Python functions, generators' steps included."""
    calls = [0]

    def count(frame, event, arg):
        calls[0] += event == "call"

    sys.setprofile(count)
    try:
        yield calls
    finally:
        sys.setprofile(None)


async def crowded(nursery, size):
    """Steve has 20 maids. Alex has `size` with the same name, half of them departed, and as many chats."""
    crowd = {f"{number:08}-alex": her(owner=ALEX) for number in range(size)}
    stage = await staged(nursery, {f"{number:08}-steve": her() for number in range(20)} | crowd)
    await stage.delta(remove=dict.fromkeys(list(crowd)[::2], "unloaded"))
    for number in range(size):
        await stage.service.bindings.put(Binding(str(number), OWNER, "", ALEX, "read"))
    await stage.ask("bind", chat="c", owner=STEVE)
    await stage.service.save()
    return stage


async def test_a_chats_requests_do_not_pay_for_other_peoples_maids_and_chats(nursery, autojump_clock):
    requests = [
        ("turn", {"chat": "c", "message": "hello", "player": "Steve"}),
        ("roster", {"chat": "c"}),
        ("bind", {"chat": "new", "owner": STEVE}),
        ("unbind", {"chat": "new", "owner": STEVE}),
        ("tools", {}),
    ]
    work = []
    for size in (200, 2000):
        stage = await crowded(nursery, size)
        work.append({})
        for method, params in requests:
            with counting_calls() as calls:
                await stage.ask(method, **params)
            work[-1][method] = calls[0]
        await stage.stop()
    assert [method for method, _ in requests if work[1][method] > work[0][method] + 900] == []


async def test_a_long_list_is_sent_in_pieces_and_arrives_whole(folder, monkeypatch):
    async with live_daemon(folder) as live:
        for number in range(300):
            live.service.bindings._add(Binding(f"群 {number}", OWNER, "", STEVE, "read"))
        monkeypatch.setattr(jsontext, "PIECE_BYTES", 1000)
        lines = await live.connect()
        await lines.send("bindings")
        await lines.send("status", id=2)
        rows = await live.ask("bindings")
        assert (await lines.read())["result"] == rows
        assert (await lines.read())["id"] == 2
    pieces = list(jsontext.dump_in_pieces(rows))
    assert json.loads(b"".join(pieces)) == rows and max(map(len, pieces)) == pytest.approx(1000, rel=0.2)
