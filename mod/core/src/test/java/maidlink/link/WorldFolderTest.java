package maidlink.link;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import maidlink.text.RecordingLog;
import maidlink.wire.Identity;
import maidlink.wire.Limits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorldFolderTest {
    private static final UUID MAID = new UUID(0, 1);
    private static final Identity WHO = new Identity("灵梦", new UUID(0, 2), "Steve", List.of("Reimu"), List.of(MAID));

    @TempDir
    private Path world;

    private final RecordingLog log = new RecordingLog();

    /** One run of the game, without its threads. */
    private final class Run {
        final EventLog events = new EventLog();
        final WorldFolder folder = new WorldFolder(world, events, log);
        final String id = folder.id();
        final Mirror daemon;

        Run(String server) throws Exception {
            daemon = new Mirror(events, folder.dialAs(server), 1);
            Thread.sleep(2); // Files are ordered by the millisecond in which their runs began.
        }

        Run record(String... kinds) throws IOException {
            for (String kind : kinds) {
                events.record(0, kind, MAID, WHO, Map.of("text", "a secret " + kind));
            }
            folder.save();
            return this;
        }

        List<String> told() {
            daemon.read(0);
            return daemon.all("earlier_event").stream()
                    .map(event -> event.get("n") + " " + event.get("kind"))
                    .toList();
        }
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> all = Files.list(world.resolve("maidlink"))) {
            return all.filter(file -> !file.endsWith(WorldFolder.ID_FILE))
                    .sorted()
                    .toList();
        }
    }

    @Test
    void laterRunsSendWhatWasNotAcknowledgedFirstAndThenDeleteIt() throws Exception {
        Run first = new Run("s").record("owner_joined", "hurt", "died");
        first.daemon.send("type", "ack", "n", 1);
        first.record();
        Run second = new Run("s").record("hurt");
        Run third = new Run("s").record("hurt");
        assertEquals(List.of("2 hurt", "3 died", "1 hurt"), third.told());
        assertEquals("event", third.daemon.frames.get(4).get("type"));
        Map<?, ?> death = third.daemon.frames.get(2);
        assertEquals(List.of(first.events.run(), "灵梦"), List.of(death.get("run"), death.get("name")));
        assertTrue((Long) death.get("happened") <= -4 && (Long) death.get("happened") > -600_000);

        third.daemon.send("type", "ack", "n", 2, "run", first.events.run());
        third.daemon.send("type", "ack", "n", 1, "run", second.events.run());
        third.record();
        assertEquals(2, files().size());
        assertEquals(1, third.events.after(0).n());
        third.daemon.send("type", "ack", "n", 3, "run", first.events.run());
        third.daemon.send("type", "ack", "n", 1);
        third.record();
        assertEquals(List.of(), files());
    }

    @Test
    void aLineLeavesOnlyAPlaceholder() throws Exception {
        Run run = new Run("s").record("chat");
        assertEquals(List.of(), files());
        run.record("died", "chat");
        String saved = Files.readString(files().get(0), StandardCharsets.ISO_8859_1);
        assertTrue(saved.contains("a secret died") && !saved.contains("chat"));
        assertEquals(List.of("1 maidlink:placeholder", "2 died"), new Run("s").told());
    }

    @Test
    void aCopyUnderAnotherNameLeavesTheOriginalsEventsAlone() throws Exception {
        new Run("").record("hurt");
        new Run("s").record("died");
        assertEquals(List.of("1 hurt"), new Run("copy").record().told());
        assertEquals(List.of("1 hurt", "1 died"), new Run("s").told());
    }

    @Test
    void aDamagedFileCostsOnlyItselfAndIsReportedUntilThatIsAcknowledged() throws Exception {
        String damaged = new Run("s").record("hurt", "hurt").events.run();
        new Run("s").record("died");
        Files.write(files().get(0), new byte[4096]);
        Files.writeString(world.resolve("maidlink/notes.events"), "not ours");
        assertEquals(List.of("1 maidlink:lost", "1 died"), new Run("s").record().told());
        Run run = new Run("s");
        assertEquals(List.of("1 maidlink:lost", "1 died"), run.told());
        run.daemon.send("type", "ack", "n", 1, "run", damaged + "-lost");
        run.record();
        assertEquals(List.of("1 died"), new Run("s").told());
        assertEquals(2, files().size());
    }

    @Test
    void theFolderIsBoundedAndWhatIsDroppedIsReportedOnce() throws Exception {
        new Run("s").record("died");
        byte[] one = Files.readAllBytes(files().get(0));
        for (int i = 0; i < WorldFolder.MOST_FILES + 9; i++) {
            Files.write(world.resolve("maidlink/" + (1_000_000_000_000L + i) + "-" + new UUID(0, i) + ".events"), one);
        }
        List<String> told = new Run("s").told();
        assertEquals(List.of("1 maidlink:lost", "1 died"), told.subList(0, 2));
        assertEquals(WorldFolder.MOST_FILES + 1, told.size());
        assertEquals(told.size(), files().size());

        new Run("s").record(Stream.generate(() -> "hurt").limit(5000).toArray(String[]::new));
        told = new Run("s").told();
        assertEquals(List.of("1 maidlink:lost", "905 hurt"), told.subList(0, 2));
        assertEquals(List.of(Limits.KEPT_EVENTS + 1, 2), List.of(told.size(), files().size()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16", "x-UTF-16LE-BOM"})
    void theIdStaysAlsoIfAnEditorSavesIt(String encoding) throws Exception {
        String id = new Run("s").id;
        Path file = world.resolve("maidlink/world-id.txt");
        assertEquals(id + "\n", Files.readString(file));
        Files.writeString(file, "\ufeff" + id.toUpperCase(Locale.ROOT) + "\r\n", Charset.forName(encoding));
        assertEquals(id, new Run("s").id);
        Files.write(file, new byte[37]);
        String next = new Run("s").id;
        assertNotEquals(id, next);
        assertEquals(next, new Run("s").id);
        assertEquals(1, log.count("gets a new id"));
    }

    @Test
    void withNoIdThereIsNoLinkUntilTheFolderWorks() throws Exception {
        Path blocker = Files.createFile(world.resolve("maidlink"));
        WorldFolder folder = new WorldFolder(world, new EventLog(), log);
        assertEquals(
                Trouble.Kind.WORLD_FOLDER,
                assertThrows(LinkDown.class, folder::id).trouble.kind());
        Files.delete(blocker);
        assertEquals(folder.id(), new Run("s").id);
    }

    /** With the checksum mended, the damage reaches the parser. Whatever it then accepts must be fit to send. */
    @Test
    void noBytesHarmTheReader() throws Exception {
        new Run("生存").record("hurt", "chat", "died");
        byte[] whole = Files.readAllBytes(files().get(0));
        assertTrue(Arrays.equals(whole, EventFile.decode(whole).orElseThrow().encode()));
        Random random = new Random(1);
        int accepted = 0;
        int rounds = Integer.getInteger("rounds", 5000);
        for (int round = 0; round < rounds; round++) {
            byte[] data =
                    Arrays.copyOf(whole, random.nextInt(4) == 0 ? random.nextInt(whole.length + 9) : whole.length);
            for (int i = random.nextInt(4); i > 0 && data.length > 0; i--) {
                data[random.nextInt(data.length)] = (byte) random.nextInt();
            }
            assertEquals(Arrays.equals(data, whole), EventFile.decode(data).isPresent());
            if (data.length >= Integer.BYTES) {
                int end = data.length - Integer.BYTES;
                ByteBuffer.wrap(data).putInt(end, EventFile.checksum(data, end));
            }
            for (EventFile file : EventFile.decode(data).stream().toList()) {
                accepted++;
                EarlierRun run = new EarlierRun(world, "r", file, data.length);
                Mirror daemon = new Mirror(new EventLog(), List.of(run), 1);
                daemon.read(0);
                List<Map<?, ?>> sent = daemon.all("earlier_event");
                assertEquals(file.events().size(), sent.size());
                assertFalse(run.isDelivered());
                daemon.send(
                        "type",
                        "ack",
                        "run",
                        "r",
                        "n",
                        sent.get(sent.size() - 1).get("n"));
                assertTrue(run.isDelivered());
            }
        }
        assertTrue(accepted > rounds / 10 && accepted < rounds * 9 / 10);
    }

    @Test
    void countsPushNoDeathOutOfTheLogOrTheFolder() throws Exception {
        new Run("s").record("died");
        for (int runs = 0; runs < 3; runs++) {
            Run run = new Run("s");
            for (int i = 0; i < 20_000; i++) {
                run.events.gathered(0, new UUID(1, i % 2000), WHO, Map.of("minecraft:wheat", 1));
            }
            run.record();
        }
        Run last = new Run("s");
        List<String> told = last.told();
        assertEquals(List.of("1 died", 6001), List.of(told.get(0), told.size()));
        assertEquals(
                Map.of("items", Map.of("minecraft:wheat", 10L)),
                last.daemon.all("earlier_event").get(6000).get("data"));
    }

    @Test
    void talliesThatFindNoRoomLeaveAGap() throws Exception {
        Run run = new Run("s");
        for (int i = 0; i < 5000; i++) {
            run.events.gathered(0, new UUID(1, i), WHO, Map.of("minecraft:wheat", 1));
        }
        run.record().record("died");
        assertEquals(List.of("2 died", "3 gathered"), new Run("s").told().subList(0, 2));
    }
}
