import logging

from bridge.daemon.logs import LogHandler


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
