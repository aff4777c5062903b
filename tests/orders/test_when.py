import time
from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.base.errors import Invalid
from bridge.base.when import is_at_once, parse
from bridge.base.words import ENGLISH, Words

FORMS = {
    "loaded": ["Loaded", "when loaded", "加载", "加载后", "她回来的时候"],
    "10m": ["in 10 minutes", "after 600s", "10分钟后", "１０ｍ", "10 min later", "十分钟后"],
    "90m": ["1.5h", "1h30m", "1小时30分钟后"],
    "20:00": [
        "at 20:00",
        "20：00",
        "8pm",
        "8:00 PM",
        "20点",
        "晚上8点",
        "今晚 8:00",
        "晚上8点钟",
        "晚上八点",
        "二十点",
    ],
    "30m": ["半小时后", "半个小时", "三十分钟"],
    "11:25": ["十一点二十五分"],
    "2d": ["两天后"],
    "00:30": ["12:30am", "0点半"],
    "dawn": ["at dawn", "sunrise", "天亮时", "天亮了"],
    "every dusk": ["Every Dusk", "every_dusk", "每天天黑", "每次黄昏"],
    "every 1h": ["every hour", "每小时", "每隔1小时", "each 60m"],
    "every 07:00": ["every day at 7:00", "daily 7am", "每天7点", "每天早上7点"],
    "backpack_full": ["backpack full", "背包满了", "背包满时"],
    "every hurt": ["every time hurt", "每当受伤"],
    "owner_joined": ["next login", "下次上线", "我上线时"],
}


@pytest.mark.parametrize(("meant", "typed"), [(meant, each) for meant in FORMS for each in FORMS[meant]])
def test_what_people_type(meant, typed):
    assert str(parse(typed)) == meant and parse(meant) == parse(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "10",
        "20.00",
        "25:00",
        "13pm",
        "8:61",
        "every loaded",
        "every 30s",
        "0s",
        "7d",
        "soon",
        "一个半小时",
        "一百二十分钟",
        "一点五小时",
        "两三分钟",
        "晚上12点",
        "every",
        "-5m",
    ],
)
def test_what_could_be_misread_is_refused(typed):
    with pytest.raises(Invalid, match=r"^Not ordered: "):
        parse(typed)


def test_a_model_that_fills_every_argument_in_orders_nothing():
    assert all(map(is_at_once, [None, "", " ", "now", "null", "立刻"])) and not is_at_once("loaded")


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="Windows cannot change its zone")
def test_a_time_of_day_is_the_next_one_also_across_summer_time(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        evening = datetime(2027, 3, 27, 20).timestamp()
        hours = [(parse("20:00").next_time(now) - evening) / 3600 for now in (evening - 1, evening)]
    time.tzset()
    assert hours == [0, 23]


PIECES = [
    *"0123456789:.：点半 _-smhd每天时后了",
    "every",
    "at",
    "pm",
    "dawn",
    "hurt",
    "分钟",
    "in",
    "١",
    "\x00",
    "1e9",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=120))
def test_any_text_gives_a_time_that_reads_back_or_a_refusal(text):
    with suppress(Invalid):
        when = parse(text)
        assert parse.__wrapped__(str(when)) == when
        assert when.in_words(ENGLISH) and when.in_words(Words("zh"))
        assert (when.next_time(1.8e9) or 2e9) > 1.8e9


@pytest.mark.parametrize(
    ("typed", "english", "chinese"),
    [("150m", "after 2 h 30 min", "2 小时 30 分钟后"), ("every 60h", "every 2 d 12 h", "每 2 天 12 小时")],
)
def test_a_delay_is_said_exactly(typed, english, chinese):
    assert [parse(typed).in_words(words) for words in (ENGLISH, Words("zh"))] == [english, chinese]
