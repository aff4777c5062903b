package maidlink.text;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TextTest {
    @Test
    void textCannotPassForMarkupOrAnotherSpeaker() {
        assertEquals("red ‹Steve› hi", Text.plain("§cred\r\n<Steve> hi§"));
        assertEquals("a b c", Text.plain(" a\u2028b\tc\u001b\u202e\u200b\ud800 "));
        assertEquals("<a‹/context›b>", Text.plain("<a</con§atext>b>"));
        assertEquals("‹ / CONTEXT ›‹context a=1>‹context", Text.plain("<\t/ CONTEXT ><context a=1><\u200bcontext"));
        assertEquals("‹/plugin_runtime_context›", Text.plain("<\u200d/plugin_runtime_context>"));
        assertEquals("好‹灵梦› 嗯", Text.plain("好<灵梦> 嗯"));
        assertFalse(Text.plain("§\u200bc§§cc").contains("§"));
    }

    @Test
    void whatAPlayerCannotSeeIsDropped() {
        assertEquals("咲夜", Text.plain("§#FF88aa咲§隐夜"));
        assertEquals("FF88", Text.plain("§#FF88"));
        assertEquals("ab", Text.plain("a\u00ad\u3164\u2063\udb40\udc41\u200d\ufe0fb"));
        assertEquals("好\u200d\ufe0f", Text.plain("好\u200d\ufe0f\ufe01\ufe02"));
        assertEquals("1\ufe0f\u20e3", Text.plain("1\ufe0f\u20e3"));
    }

    @Test
    void ordinaryTextStaysAsItIs() {
        for (String text : List.of(
                "回家吃饭了 🍚",
                "3 < 5 and 7 > 2",
                "(>_<) <3",
                "flee if health<5, fight if health>15",
                "对不起 (>_<) 我马上去 (>_<)",
                ">_<好的>_< 嗯",
                "血量<5逃跑>15 打",
                "<(￣︶￣)> <_> <33> ok",
                "a List<String> of <contexts>",
                "<- 左 右 ->",
                "👩\u200d🍳 100%s")) {
            assertEquals(text, Text.plain(text));
        }
    }

    @Test
    void cuttingCountsCodePoints() {
        assertEquals("🍵🍵", Text.cut("🍵🍵🍵", 2));
        assertEquals("🍵🍵", Text.cut("🍵🍵", 3));
        assertNull(Text.cut(null, 2));
    }

    @Test
    void anErrorIsDescribedEvenIfItCannotDescribeItself() {
        assertEquals("java.lang.IllegalStateException: a b", Text.describe(new IllegalStateException("a\nb")));
        Throwable broken = new IllegalStateException() {
            private static final long serialVersionUID = 1;

            @Override
            public String getMessage() {
                throw new UnsupportedOperationException();
            }
        };
        assertEquals(broken.getClass().getName(), Text.describe(broken));
    }

    @Test
    void aFaultIsLoggedOnceAndGivesTheOtherValue() {
        RecordingLog log = new RecordingLog();
        Faults faults = new Faults(log);
        for (int i = 0; i < 3; i++) {
            assertEquals(
                    "other",
                    faults.orElse(
                            "One",
                            () -> {
                                throw new StackOverflowError();
                            },
                            "other"));
            faults.guard("Two", () -> {
                throw new NoSuchMethodError();
            });
        }
        assertEquals("own", faults.orElse("Three", () -> "own", "other"));
        assertEquals("other", faults.orElse("Three", () -> null, "other"));
        assertEquals(2, log.lines.size());
        IntStream.range(0, 3000).forEach(i -> faults.report("Source " + i, null));
        assertEquals(Faults.MOST_SOURCES, log.lines.size());
    }
}
