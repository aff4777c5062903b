package maidlink.link;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import maidlink.wire.BadFrame;
import maidlink.wire.Catalog;
import maidlink.wire.Identity;
import maidlink.wire.Limits;
import maidlink.wire.MsgPackWriter;
import maidlink.wire.Outcome;
import org.junit.jupiter.api.Test;

class ConnectionTest {
    private static final Identity WHO = new Identity("灵梦", null, null);
    private static final UUID MAID = new UUID(0, 1);

    private final EventLog events = new EventLog();
    private Mirror mirror = new Mirror(events, 1);

    private void publish(Update... updates) {
        mirror.exchange.publish(List.of(updates), false);
    }

    private void begin(int keys) {
        List<Catalog.Item> items = IntStream.range(0, keys)
                .mapToObj(i -> new Catalog.Item("k" + i, ""))
                .toList();
        Catalog catalog = new Catalog(List.of(new Catalog.Category("c", "", true, items)), List.of(), List.of());
        publish(new Update.NewCatalog(catalog, new int[] {250}), new Update.Identified(MAID, WHO), new Update.Ready());
        assertEquals(List.of("hello", "catalog", "snapshot"), mirror.read(0));
    }

    private static Update sample(UUID maid, String... values) {
        return new Update.Sample(maid, 0, values);
    }

    private void command(String id, String text) throws BadFrame {
        mirror.send("type", "command", "id", id, "maid", "", "tool", text, "args", Map.of(), "deadline", 0);
    }

    private List<Object> eventNumbers() {
        return mirror.all("event").stream().<Object>map(event -> event.get("n")).toList();
    }

    @Test
    void onlyChangesAreSentAndTheyMergeWhileTheDaemonDoesNotRead() {
        begin(2);
        publish(sample(MAID, "a", "b"));
        mirror.read(10);
        for (int i = 0; i < 1000; i++) {
            publish(sample(MAID, "a", "b" + i), new Update.Identified(MAID, WHO));
            mirror.stall();
            assertTrue(mirror.exchange.hasRoom());
        }
        assertEquals(List.of("delta"), mirror.read(20));
        assertEquals(
                Map.of(MAID.toString(), Map.of("k1", "b999")),
                mirror.all("delta").get(1).get("set"));
        assertNull(mirror.all("delta").get(1).get("add"));
        publish(sample(MAID, "a", "b999"));
        assertEquals(List.of(), mirror.read(30));
        publish(sample(MAID, "c", "b999"));
        mirror.read(40);
        assertEquals(
                Map.of(MAID.toString(), Map.of("k0", "c")),
                mirror.all("delta").get(2).get("set"));
    }

    @Test
    void aHeartbeatComesAfterASecondWhateverEventsThereAre() {
        begin(1);
        events.record(5, "died", MAID, WHO, Map.of());
        assertEquals(List.of("event"), mirror.read(999));
        assertEquals(List.of("heartbeat"), mirror.read(1000));
        assertEquals(List.of(), mirror.read(1999));
    }

    @Test
    void aResyncStillSaysWhyAMaidHasLeft() throws BadFrame {
        begin(1);
        publish(sample(MAID, "last"), new Update.Left(MAID, "died"));
        mirror.send("type", "resync");
        assertEquals(List.of("delta", "catalog", "snapshot"), mirror.read(1));
        assertEquals(Map.of(MAID.toString(), "died"), mirror.left);
        assertEquals(
                Map.of(MAID.toString(), Map.of("k0", "last")),
                mirror.all("delta").get(0).get("set"));
    }

    @Test
    void whatIsTooLargeForADeltaBecomesASnapshotAndAMaidIsCutToFit() {
        begin(Limits.ITEMS);
        String[] values = Collections.nCopies(Limits.ITEMS, "茶".repeat(20_000)).toArray(String[]::new);
        UUID other = new UUID(0, 2);
        publish(sample(MAID, values), sample(other, "🍵".repeat(20_000)), new Update.Identified(other, WHO));
        assertEquals(List.of("catalog", "snapshot", "snapshot"), mirror.read(1));
        assertEquals("茶".repeat(2048), mirror.values.get(MAID.toString()).get("k511"));
        assertEquals(
                "🍵".repeat(Limits.VALUE_LENGTH),
                mirror.values.get(other.toString()).get("k0"));
    }

    @Test
    void aSnapshotFillsItsChunksAndHasEachMaidOnce() throws BadFrame {
        begin(4);
        String[] values = Collections.nCopies(4, "x".repeat(16_000)).toArray(String[]::new);
        for (int i = 2; i <= 10; i++) {
            publish(sample(new UUID(0, i), values), new Update.Identified(new UUID(0, i), WHO));
        }
        mirror.send("type", "resync");
        mirror.read(1);
        // Four of them fit a chunk, and the first maid has no values.
        assertEquals(
                List.of(5, 4, 1),
                mirror.all("snapshot").stream()
                        .skip(1)
                        .map(chunk -> ((Map<?, ?>) chunk.get("maids")).size())
                        .toList());
        assertEquals(10, mirror.maids.size());
    }

    @Test
    void anAnswerWaitsForTheFirstSnapshot() {
        Catalog catalog = new Catalog(List.of(), List.of(), List.of());
        publish(new Update.NewCatalog(catalog, new int[0]), new Update.Answer("1", Outcome.OK));
        assertEquals(List.of("hello"), mirror.read(0));
        publish(new Update.Ready());
        assertEquals(List.of("catalog", "snapshot", "result"), mirror.read(1));
    }

    @Test
    void tooManyDeparturesBecomeASnapshot() {
        begin(1);
        for (int i = 0; i <= Limits.ENTRIES; i++) {
            publish(new Update.Identified(new UUID(1, i), WHO), new Update.Left(new UUID(1, i), "unloaded"));
        }
        assertFalse(mirror.exchange.hasRoom());
        assertEquals(List.of("catalog", "snapshot"), mirror.read(1));
        assertEquals(Set.of(MAID.toString()), mirror.maids.keySet());
    }

    @Test
    void eventsAreSentOnEachConnectionUntilTheyAreAcknowledged() throws BadFrame {
        for (int i = 0; i < 3; i++) {
            assertEquals(i + 1, events.record(i, "hurt", MAID, WHO, Map.of()));
        }
        mirror.read(9);
        assertEquals(List.of(1L, 2L, 3L), eventNumbers());
        mirror.send("type", "ack", "n", 2);
        mirror = new Mirror(events, 1);
        mirror.read(9);
        assertEquals(List.of(3L), eventNumbers());
        assertEquals(events.run(), mirror.frames.get(0).get("run"));
        assertNotEquals(events.run(), new EventLog().run());
    }

    @Test
    void theNewestEventsAreKeptByCountAndByBytes() {
        for (int i = 0; i < 20_000; i++) {
            events.record(i, "hurt", MAID, WHO, Map.of("by", "Zombie"));
        }
        assertEquals(20_000 - 4096 + 1, events.after(0).n());
        String text = "🍵".repeat(5000);
        for (int i = 0; i < 4096; i++) {
            events.record(
                    i,
                    "died",
                    MAID,
                    new Identity(text, null, null),
                    Map.of("cause", text, "by", text, "dimension", text));
        }
        long kept = 24_096 - events.after(0).n() + 1;
        assertEquals(EventLog.MOST_BYTES / (600 + 4 * (3 * EventLog.TEXT_LENGTH + Limits.WORD_LENGTH)), kept);
        assertTrue(MsgPackWriter.pack(events.after(0).data()).length < 16 * 1024);
    }

    @Test
    void waitingCommandsAreBoundedByCountAndByBytes() throws BadFrame {
        begin(1);
        for (int i = 0; i <= Limits.COMMANDS; i++) {
            command("c" + i, "");
        }
        assertEquals(List.of("result"), mirror.read(1));
        assertEquals(
                "c256 REJECTED",
                mirror.frames.get(3).get("id") + " " + mirror.frames.get(3).get("code"));
        for (int i = 0; i < Limits.COMMANDS; i++) {
            assertEquals("c" + i, mirror.exchange.nextCommand().id());
        }
        for (int round = 0; round < 2; round++) {
            command("large", "x".repeat(3 << 20));
            command("another", "x".repeat(3 << 20));
            assertEquals("large", mirror.exchange.nextCommand().id());
            assertNull(mirror.exchange.nextCommand());
        }
        assertThrows(BadFrame.class, () -> command("x".repeat(Limits.VALUE_LENGTH + 1), ""));
    }

    @Test
    void answersThatNobodyReadsAreBounded() throws BadFrame {
        begin(1);
        for (int i = 0; i < 3 * Connection.MOST_UNANSWERED; i++) {
            command("read", "");
            publish(new Update.Answer(mirror.exchange.nextCommand().id(), Outcome.OK));
            assertEquals(List.of("result"), mirror.read(1));
        }
        for (int i = 0; i < Connection.MOST_UNANSWERED; i++) {
            command("unread", "");
        }
        assertThrows(BadFrame.class, () -> command("unread", ""));
    }
}
