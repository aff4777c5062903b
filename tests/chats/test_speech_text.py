import pytest

from bridge.chat.speech_text import spoken
from tests.support.stage import SPEECH, staged


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("好的&&happy&&！ [好感度：+1] &&开心&&", "好的！"),
        ("<think>He is rude.</think>Yes.", "Yes."),
        ("He is rude.\n</think>\n\nYes.", "Yes."),
        ("Yes.<thinking>But he", "Yes."),
        ('Right away. <tool_call>{"name": "farm"}</tool_call> Done.', "Right away. Done."),
        ('好的<｜DSML｜function_calls><｜DSML｜invoke name="x">', "好的"),
        ("## Report\n\n- **Wheat**: 12", "Report Wheat: 12"),
        (
            "* Wheat: 12\n* 胡萝卜：**很多**个\n\n---\nThat is *really* all.",
            "Wheat: 12; 胡萝卜：很多个; That is really all.",
        ),
        ("| item | count |\n| --- | ---: |\n| Wheat | 12 |", "item, count; Wheat, 12"),
        (
            "```text\nhello\n```\n> Use `farm`, see [the wiki](https://example.org/a).",
            "hello Use farm, see the wiki.",
        ),
        ("It is __very__ _late_.", "It is very late."),
    ],
)
def test_a_bubble_is_plain_words(written, said):
    assert spoken(written) == said


@pytest.mark.parametrize(
    "text",
    [
        "a && b && c, [Note: careful], [1:2]",
        "2*3 and 2*3*4, 2 * 3 * 4, 2**3 and 4**5, 长*宽*高",
        ">_< 对不起 (>_<) 我马上去 (>_<)",
        "- - 好吧 -_- ^_^ T_T o_o *_* (*^▽^*) (*´∀`*) ヽ(`Д´)ノ \\(^o^)/ _(:з」∠)_",
        "flee if health<5, fight if health>15",
        "#1 maid: sugar_cane and feed_animal 好的~~主人~~",
        "-5 degrees",
        "***",
    ],
)
def test_emoticons_and_sums_stay(text):
    assert spoken(text) == text


async def test_the_game_gets_the_plain_words_and_never_only_thinking(nursery, autojump_clock):
    stage = await staged(nursery, features=SPEECH)
    assert (await stage.ask("say", text="<think>Hm"))["code"] == "INVALID"
    await stage.ask("say", text=f"<think>{'x' * 5000}</think>**Yes.**")
    assert [each["args"]["text"] for each in stage.commands] == ["Yes."]
