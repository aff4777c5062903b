import os
import pty
import re
import termios
from functools import partial

import pytest
import trio
from rich.cells import cell_len
from rich.console import Console

from bridge.app.cli.top_view import View
from tests.support.live import TOKEN, live_daemon, server, start_game
from tests.support.process import MAIDLINK
from tests.support.rig import ALEX, CIRNO, REIMU, SAKUYA, until


def drawn(live, width, height=None, view=None):
    picture = (view or View()).render(live.now("status"), live.now("roster")["maids"], width, height)
    return ["".join(each.text for each in line).rstrip() for line in Console(width=999).render_lines(picture)]


async def test_it_fits_and_lines_up_at_any_size(folder, nursery):
    game = await start_game(nursery)
    game.maids[1].name, game.maids[2].name = "很" * 40, "[red]\x1b[2JAnn"
    async with live_daemon(
        folder, server(game.url) + server(game.url, "down").replace(TOKEN, "wrong")
    ) as live:
        await live.live()
        await until(lambda: live.status("down")["last_error"])
        await live.switch("fishing")
        for width in range(10, 130, 5):
            for height in (6, 9, 12, 24):
                lines = drawn(live, width, height)
                assert max(map(cell_len, lines)) <= width and len(lines) == height
        await until(lambda: live.status()["age"] < 0.5)  # On a busy machine, drawing has starved the link.
        for width in (45, 80):
            rows = [line for line in drawn(live, width) if "20/20" in line]
            assert len(rows) == 3 and len({cell_len(row.partition("20/20")[0]) for row in rows}) == 1
            assert re.match(rf"{REIMU} +Steve +(s +)?20/20 +fishing +live", rows[0])
        text = "\n".join(drawn(live, 80))
        assert "MISSING_REQUIRED_ITEM" in text and "[red][2JAnn" in text


@pytest.mark.parametrize(("sort", "first"), [("health", SAKUYA), ("owner", CIRNO), ("task", REIMU)])
async def test_it_sorts_and_shows_a_revived_maid_once(folder, nursery, sort, first):
    game = await start_game(nursery)
    async with live_daemon(folder, server(game.url)) as live:
        await live.live()
        await live.switch("farm")
        game.world.hurt(game.maids[1].id, 12)
        game.world.kill(dead := game.maids[2].id)
        await until(lambda: live.status()["maids"] == 2)
        game.world.revive(dead)
        await until(lambda: live.status()["maids"] == 3)
        rows = [line for line in drawn(live, 80, view=View(sort)) if "/20" in line]
    assert len(rows) == 3 and rows[0].startswith(first)


async def test_keys_in_a_terminal(folder, nursery):
    game = await start_game(nursery)
    for number in range(37):
        game.world.add(f"Maid {number:02}", ALEX)
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (15, 45))
    before, terminal = termios.tcgetattr(theirs), trio.lowlevel.FdStream(ours)
    env = {key: value for key, value in os.environ.items() if key not in ("COLUMNS", "LINES")}

    async def press(keys, expected):
        await terminal.send_all(keys.encode())
        seen = b""
        with trio.fail_after(30):
            while not re.search(expected.encode(), seen, re.DOTALL):
                seen += await terminal.receive_some()

    async with terminal:
        async with live_daemon(folder, server(game.url)) as live:
            await live.live()
            command = [*MAIDLINK, "top", "--socket", live.socket]
            options = {"stdin": theirs, "stdout": theirs, "env": env | {"TERM": "xterm"}}
            top = await nursery.start(partial(trio.run_process, command, **options))
            await press("", "1-10/40 by health")
            await press("s", "Maid 00.*1-10/40 by name")
            await press("\x1b[B\x1bOB", "3-12/40")
            await press("\x1b[6~", "Maid 21.*13-22/40")
            await press("\x1b[Fjk", "30-39/40")
            await press("r", "Maid 36.*1-10/40 by -name")
        await press("", "no daemon is running")
        await press("q", "")
        assert await top.wait() == 0 and termios.tcgetattr(theirs) == before
    os.close(theirs)
