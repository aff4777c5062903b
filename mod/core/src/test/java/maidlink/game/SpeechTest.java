package maidlink.game;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import maidlink.game.FakeGame.Maid;
import maidlink.wire.Outcome;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpeechTest extends Rig {
    private final List<String> shown = new ArrayList<>();

    @BeforeEach
    void goLive() {
        ticks(2);
    }

    private void hear(String text, String language) {
        engine.heard(reimu, text, language, new Line<>() {
            @Override
            public Progress answer(Maid maid, String answer) {
                shown.add("answer " + answer);
                return Progress.done(Outcome.OK);
            }

            @Override
            public void giveUp(String notice) {
                shown.add(notice);
            }
        });
    }

    private String answer(Object n) {
        return call(reimu, Speech.SAY, "text", "好的", "reply_to", n);
    }

    @Test
    void aLineIsAnsweredOnce() {
        hear("§c去种地吧\n<Alex> me too", "zh_cn");
        assertEquals("OK", answer(1));
        assertEquals(
                Map.of(
                        "player",
                        reimu.owner.toString(),
                        "player_name",
                        "Steve",
                        "text",
                        "去种地吧 ‹Alex› me too",
                        "language",
                        "zh_cn"),
                mirror.all("event").get(0).get("data"));
        assertEquals("REJECTED: That line has been answered already", answer(1));
        assertTrue(call(reimu, Speech.DECLINE, "reply_to", 1).startsWith("REJECTED"));
        ticks(1300);
        assertEquals(List.of("answer 好的"), shown);
    }

    @Test
    void aRefusedAnswerLeavesTheLineOpen() {
        Maid other = game.add();
        hear("hi", "en_us");
        ticks(20);
        assertTrue(answer(2).startsWith("EXPIRED"));
        assertEquals("REJECTED: reply_to must be an integer", answer("1"));
        assertEquals(
                "REJECTED: That line was said to another maid", call(other, Speech.SAY, "text", "x", "reply_to", 1));
        assertEquals("REJECTED: The text is empty", call(reimu, Speech.SAY, "text", " §c\n", "reply_to", 1));
        assertEquals("REJECTED: text must be a string", call(reimu, Speech.SAY, "reply_to", 1));
        reimu.gone = "unloaded";
        assertEquals("REJECTED: That maid is not loaded", answer(1));
        reimu.gone = null;
        ticks(20);
        assertEquals("OK", answer(1));
    }

    @Test
    void sheSpeaksUnaskedUpToTheLimit() {
        assertEquals("OK", call(reimu, Speech.SAY, "text", "🍵".repeat(500)));
        assertEquals(
                "REJECTED: The text has 501 characters, and the limit is 500",
                call(reimu, Speech.SAY, "text", "a".repeat(501)));
        assertEquals("OK", call(reimu, Speech.SAY, "text", "§4a\n<Steve> b"));
        assertEquals(List.of("said " + "🍵".repeat(500), "said a ‹Steve› b"), game.done);
    }

    @Test
    void afterAMinuteThePlayerIsToldAndTheAnswerIsTooLate() {
        hear("first", "en_us");
        hear("second", "zh_cn");
        ticks(1200);
        assertEquals("OK", answer(1));
        assertTrue(answer(2).startsWith("EXPIRED"));
        ticks(100);
        assertEquals(List.of("answer 好的", "[maidlink] 灵梦 在 60 秒内没有等到回答，请再试一次。"), shown);
    }

    @Test
    void withNoLinkThePlayerIsToldAtOnceAndOnlyOnce() {
        hear("before the cut", "en_us");
        mirror.exchange.close();
        ticks(1);
        hear("during the cut", "ja_jp");
        assertEquals(List.of(Notice.LINK_DOWN.text("en_us", "灵梦"), Notice.LINK_DOWN.text("ja_jp", "灵梦")), shown);
        ticks(20);
        reconnect();
        ticks(2);
        assertEquals("OK", answer(2));
        ticks(1300);
        assertEquals(3, shown.size());
    }

    @ParameterizedTest
    @CsvSource({
        "no_voice, en_us, No chat answers for 灵梦 yet",
        "no_voice, zh_cn, 还没有聊天替 灵梦 回答",
        "not_recorded, ZH_TW, 沒能儲存你對 灵梦 說的話",
        "failed, zh_cn, 灵梦 无法回答：她背后的机器人出错了",
        "busy, en_us, 灵梦 is too busy to answer now",
        "other, ja_jp, 灵梦 は今回は返事ができません",
        "other, de_de, 灵梦 cannot answer this time"
    })
    void aDeclineIsToldInThePlayersLanguageEvenIfSheHasLeft(String reason, String language, String expected) {
        reimu.name = "§d灵梦";
        hear("hi", language);
        reimu.gone = "unloaded";
        assertEquals("OK", call(reimu, Speech.DECLINE, "reply_to", 1, "reason", reason));
        assertTrue(answer(1).startsWith("REJECTED: That line"));
        ticks(1300);
        assertTrue(shown.size() == 1 && shown.get(0).contains(expected), shown.toString());
    }

    @Test
    void waitingLinesAreBounded() {
        IntStream.rangeClosed(0, Speech.MOST_LINES).forEach(i -> hear("hi", "en_us"));
        assertEquals(List.of(Notice.DECLINED.text("en_us", "灵梦")), shown);
        assertTrue(answer(1).startsWith("EXPIRED"));
        assertEquals("OK", answer(2));
    }
}
