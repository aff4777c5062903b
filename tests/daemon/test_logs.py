import logging

import pytest

from bridge.app.daemon.logs import LogHandler
from tests.support.live import live_daemon, server, start_game
from tests.support.rig import REIMU


def test_repeats_are_summarised_and_text_stays_on_its_line():
    lines, now = [], [0]
    handler = LogHandler(lines.append, True, lambda: now[0])

    def log(level, text):
        handler.handle(logging.makeLogRecord({"levelno": level, "msg": text}))

    for number in range(50):
        log(logging.WARNING, f"s1: failed after {number} ms")
    log(logging.WARNING, "s2: failed after 1 ms")
    log(logging.INFO, "a maid called \x1b[31m\n<3>Ann")
    now[0] = 60
    handler.summarise()
    assert lines == [
        "<4>s1: failed after 0 ms\n",
        "<4>s2: failed after 1 ms\n",
        "<6>a maid called [31m <3>Ann\n",
        "<4>s1: failed after 49 ms (repeated 49 times in 60 s)\n",
    ]


@pytest.mark.parametrize("wrap", [lambda error: error, lambda error: ExceptionGroup("", [error])])
def test_each_different_exception_keeps_its_traceback(wrap):
    lines = []
    handler = LogHandler(lines.append, True, lambda: 0)

    def here(key):
        return {}[key]

    def there(key):
        return {}[key]

    for fails, argument in ((here, "first"), (here, "repeat"), (there, "elsewhere"), (here, [])):
        try:
            fails(argument)
        except Exception as error:
            record = {
                "levelno": logging.ERROR,
                "msg": "internal error",
                "exc_info": (None, wrap(error), None),
            }
            handler.handle(logging.makeLogRecord(record))
    log = "".join(lines)
    assert lines.count("<3>internal error\n") == 3
    assert "'first'" in log and "'elsewhere'" in log and "TypeError" in log and "'repeat'" not in log


async def test_a_command_is_in_the_log_when_its_caller_has_the_answer(folder, nursery, caplog):
    caplog.set_level("INFO", "bridge.app.daemon.commandlog")
    async with live_daemon(folder, server((await start_game(nursery)).url)) as live:
        await live.live()
        await live.ask("call", maid=REIMU, tool="switch_sit", args={"sit": True})
        assert f's: socket asked {REIMU} (1027c4d1) to switch_sit {{"sit":true}}: OK in ' in caplog.text
