package maidlink.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import maidlink.link.EventLog;
import maidlink.link.Exchange;
import maidlink.link.Mirror;
import maidlink.link.Update;
import maidlink.wire.Frames;
import maidlink.wire.FromDaemon.PairingAnswer;
import org.junit.jupiter.api.Test;

class PairingTest {
    private final List<String> told = new ArrayList<>();
    private final Pairing.Player steve =
            new Pairing.Player(UUID.randomUUID(), "Steve", new Replies("de_de"), told::add);
    private Exchange exchange = new Exchange(1, Set.of(), () -> {});
    private long now;
    private final Pairing pairing = new Pairing(() -> exchange, () -> now);

    private List<Map<String, Object>> typed(String text) {
        List<Map<String, Object>> sent = new ArrayList<>();
        pairing.typed(steve, text);
        exchange.drain(update -> sent.add(((Update.Pairing) update).frame()));
        return sent;
    }

    private void answer(String outcome, String code, String nickname) {
        told.clear();
        exchange.offer(new PairingAnswer(steve.id().toString(), outcome, code, "qq:1", nickname));
        pairing.step();
    }

    private String lastTold() {
        return told.get(told.size() - 1);
    }

    @Test
    void aCodeIsTakenAsPeopleTypeIt() {
        for (String text : List.of(
                "pair 042917",
                "pair <042917>",
                "PAIR 042 917。",
                "pair　【０４２９１７】",
                "pair042917",
                "042917",
                "配对 042-917")) {
            assertEquals(List.of(Frames.pair(steve.id(), "Steve", "042917", false)), typed(text), text);
            answer("wrong_code", "", "");
        }
    }

    @Test
    void anythingElseSaysWhatToType() {
        for (String text : List.of("pair", "pair <CODE>", "pair Steve2", "help", "unpair Alex")) {
            told.clear();
            assertEquals(List.of(), typed(text), text);
            assertTrue(told.get(0).contains("/maid pair Steve"));
        }
    }

    @Test
    void heConfirmsOnlyTheOfferThatHeSawLastAndOnlyOnce() {
        assertEquals(List.of(), typed("confirm"));
        typed("pair 111111");
        assertEquals(List.of(), typed("confirm"), "he has not seen whose it is");
        answer("offer", "111111", "");
        typed("pair 222222");
        answer("wrong_code", "", "");
        assertEquals(List.of(), typed("confirm"));
        typed("pair 333333");
        answer("offer", "333333", "");
        assertEquals(List.of(Frames.pair(steve.id(), "Steve", "333333", true)), typed("confirm"));
        answer("paired", "333333", "");
        assertEquals(List.of(), typed("confirm"));
        assertTrue(lastTold().contains("nothing to confirm"));
    }

    @Test
    void aNicknameStaysAShortQuoteAfterTheAccount() {
        typed("pair 111111");
        answer("offer", "111111", "§k%s\u202e\n”　　　　<Steve> [maidlink] " + "x".repeat(200));
        assertEquals(4, told.size());
        assertTrue(told.get(0).contains("qq:1"));
        assertTrue(told.get(1).endsWith(": “%s ' ‹Steve› [maidlink]”"), told.get(1));
    }

    @Test
    void heIsToldWhenTheLinkIsDownOrSilentAndALateAnswerStillCounts() {
        assertEquals(List.of(Frames.unpair(steve.id())), typed("unpair"));
        now += Pairing.ANSWER_WITHIN_NANOS + 1;
        pairing.step();
        pairing.step();
        assertEquals(1, told.size());
        assertTrue(lastTold().contains("No answer came"));
        answer("unpaired", "", "");
        assertTrue(lastTold().contains("no longer paired with qq:1"));
        exchange = null;
        pairing.typed(steve, "pair 111111");
        assertTrue(lastTold().contains("link is down"));
    }

    @Test
    void anOfferIsForgotten() {
        typed("pair 111111");
        answer("offer", "111111", "");
        now += Pairing.FORGET_AFTER_NANOS + 1;
        pairing.step();
        assertEquals(List.of(), typed("confirm"));
    }

    @Test
    void everyOutcomeHasWordsOfItsOwnInChinese() {
        PairingWords words = new PairingWords(new Replies("zh_cn"));
        List<String> all = new ArrayList<>();
        for (String outcome :
                "offer paired wrong_code other_player too_many_tries taken unpaired not_paired unverified later"
                        .split(" ")) {
            String text =
                    words.of(new PairingAnswer("", outcome, "", "qq:1", "")).get(0);
            assertTrue(text.matches(".*\\p{IsHan}.*"));
            assertFalse(all.contains(text));
            all.add(text);
        }
    }

    @Test
    void aFrameForPairingDoesNotPutOffTheHeartbeat() {
        Mirror mirror = new Mirror(new EventLog(), 1);
        mirror.read(0);
        exchange = mirror.exchange;
        pairing.typed(steve, "pair 111111");
        mirror.read(900);
        assertEquals(1, mirror.all("pair").size());
        mirror.read(1000);
        assertEquals(1, mirror.all("heartbeat").size());
    }
}
