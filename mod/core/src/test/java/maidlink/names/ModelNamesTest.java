package maidlink.names;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import maidlink.text.RecordingLog;
import maidlink.text.Text;
import maidlink.wire.Limits;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ModelNamesTest {
    private static final String KEY = "model.tea.green_tea.name";
    private static final String CHINESE = "assets/tea/lang/zh_cn.json";
    private static final Map<String, String> TEA = Map.of(
            "assets/tea/maid_model.json",
            """
            \ufeff{ // Packs have comments.
              "pack_name": "{tea}", "author": ["a", {"b": [1, null]}],
              "model_list": [
                {"model_id": "tea:green_tea", "extra_textures": ["tea:b.png"]},
                {"name": "{model.tea.green_tea.name}", "model_id": "tea:iced"},
                {"model_id": "tea:black", "name": "§4红茶"},
                {"model_id": "tea:oolong", "name": "{teas.dark_dragon}"},
                {"model_id": "tea:white", "name": "{teas.silver_needle.name}"},
                {"model_id": "mate", "name": 7},
              ]}""",
            CHINESE,
            "{\"" + KEY + "\": \"绿茶\", /* and */ 'other': [], \"teas.dark_dragon\": \" \"}",
            "assets/tea/lang/zh_tw.lang",
            "\ufeff" + KEY + "=綠茶\r\n#" + KEY + "=no\r\nstray\r\n",
            "assets/tea/lang/ja_jp.json",
            "{\"" + KEY + "\": \"綠茶\"}",
            "assets/tea/lang/ru_ru.lang",
            KEY + "=Чай",
            "assets/tea/lang/en_us.lang",
            KEY + "=§aSencha\nteas.dark_dragon=Oolong = Wulong",
            "assets/tea/textures/说明.txt",
            "not read");

    private final RecordingLog log = new RecordingLog();

    @TempDir
    Path game;

    private void write(String name, byte[] data) throws IOException {
        Path file = game.resolve(PackFolder.NAME).resolve(name);
        Files.createDirectories(file.getParent());
        Files.write(file, data);
    }

    private void pack(String name, Map<String, String> files) throws IOException {
        if (name.endsWith(".zip")) {
            write(name, zip(files));
            return;
        }
        for (Map.Entry<String, String> file : files.entrySet()) {
            // The JVM may have been started in a locale that has only ASCII file names.
            write(
                    name + "/" + file.getKey().replace("说明", "notes"),
                    file.getValue().getBytes(UTF_8));
        }
    }

    /** With its names in GBK, as Windows zips a folder in China. */
    private static byte[] zip(Map<String, String> files) throws IOException {
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(data, Charset.forName("GBK"))) {
            for (Map.Entry<String, String> file : new TreeMap<>(files).entrySet()) {
                ZipEntry entry = new ZipEntry(file.getKey());
                entry.setTime(1_000_000_000_000L);
                zip.putNextEntry(entry);
                zip.write(file.getValue().getBytes(UTF_8));
            }
        }
        return data.toByteArray();
    }

    /** Moves a zip's counts into a 64-bit end record, where they are replaced unless they are null. */
    private static byte[] zip64(byte[] zip, Long entries, Long bytes) {
        int end = zip.length - 22;
        ByteBuffer old = ByteBuffer.wrap(zip).order(ByteOrder.LITTLE_ENDIAN);
        long count = entries == null ? old.getShort(end + 10) : entries;
        ByteBuffer wide = ByteBuffer.allocate(zip.length + 76).order(ByteOrder.LITTLE_ENDIAN);
        wide.put(zip, 0, end)
                .putInt(0x06064b50)
                .putLong(44)
                .putInt(45 << 16 | 45)
                .putLong(0);
        wide.putLong(count).putLong(count);
        wide.putLong(bytes == null ? old.getInt(end + 12) : bytes).putLong(old.getInt(end + 16));
        wide.putInt(0x07064b50).putInt(0).putLong(end).putInt(1);
        return wide.putInt(0x06054b50).putInt(0).putInt(-1).putLong(-1).array();
    }

    private static Map<String, String> files(int count, IntFunction<String> name, String text) {
        return IntStream.range(0, count).boxed().collect(Collectors.toMap(name::apply, number -> text));
    }

    private static String lines(int count) {
        return IntStream.range(0, count).mapToObj(number -> number + "=x\n").collect(Collectors.joining());
    }

    private ModelNames read(String language) {
        return ModelNames.read(game, language, log);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tea", "tea.zip"})
    void aPackNamesItsModelsAsTheClientDoes(String name) throws IOException {
        pack(name, TEA);
        ModelNames names = read("zh_cn");
        for (String id : List.of("tea:green_tea", "tea:iced", "tea:iced_" + "0f".repeat(16))) {
            assertEquals("绿茶", names.name(id));
            assertEquals(List.of("绿茶", "綠茶", "Sencha"), names.aliases(id));
        }
        assertEquals("绿茶", names.translate(KEY));
        assertEquals("绿茶", names.translate("{" + KEY + "}"));
        assertEquals(names.aliases("tea:iced"), names.aliases(KEY));
        assertEquals("红茶", names.name("tea:black"));
        assertEquals(List.of(), names.aliases("tea:black"));
        assertEquals("Oolong = Wulong", names.translate("teas.dark_dragon"));
        assertEquals("Silver Needle", names.translate("teas.silver_needle.name"));
        assertEquals("7", names.name("minecraft:mate"));
        assertEquals("Чай", read("ru_ru").translate(KEY));
        assertEquals("Sencha", read("ko_kr").translate(KEY));
        assertEquals(List.of(), log.lines);
    }

    @ParameterizedTest
    @CsvSource({
        "model.touhou_little_maid.hakurei_reimu.name, Hakurei Reimu",
        "model.pack.cats/mk-2.name, Cats Mk 2",
        "entity.touhou_little_maid.maid, Maid",
        "{}, Maid",
        "Mr.smith, Mr.smith",
        "小红, 小红"
    })
    void withNoPackAKeyBecomesWordsAndTextStays(String given, String expected) {
        assertEquals(expected, ModelNames.EMPTY.translate(given));
        assertEquals(expected, read("zh_cn").translate(given));
        assertEquals(List.of(), ModelNames.EMPTY.aliases(given));
        assertEquals("Green Tea", ModelNames.EMPTY.name("tea:green_tea"));
        assertEquals(List.of(), log.lines);
    }

    @Test
    void aLaterPackTranslatesAnEarlierOne() throws IOException {
        write("a.zip", zip64(zip(TEA), null, null));
        pack("b", Map.of("assets/other/lang/zh_cn.txt", "teas.dark_dragon=乌龙\n" + KEY + "=龙井"));
        write("c.zip.disabled", zip(TEA));
        assertEquals("乌龙", read("zh_cn").name("tea:oolong"));
        assertEquals("龙井", read("zh_cn").name("tea:iced"));
        assertEquals(List.of(), log.lines);
    }

    @Test
    void aBrokenFileOrPackCostsOnlyItsOwnNames() throws IOException {
        Map<String, String> files = new HashMap<>(TEA);
        files.put(CHINESE, "{\"" + KEY + "\": \"绿茶\" \"a\"");
        pack("tea", files);
        for (int number = 0; number < PackFolder.MOST_WARNINGS + 2; number++) {
            write("z" + number + ".zip", "Rar!".getBytes(UTF_8));
        }
        assertEquals("Sencha", read("zh_cn").name("tea:iced"));
        assertEquals(1, log.count("tea lacks some names: " + CHINESE + " cannot be read"));
        assertEquals(PackFolder.MOST_WARNINGS - 1, log.count(".zip gives no names"));
        assertEquals(1, log.count("3 more model packs"));
    }

    /** The tests run in a small heap, which none of these would fit into if it were believed. */
    @Tag("slow")
    @ParameterizedTest
    @ValueSource(
            strings = {
                "2 MiB in " + CHINESE,
                "16 MiB of model lists",
                "8 MiB of texts of its own",
                "64 levels",
                "4096 namespaces",
                "50000 entries",
                "8 MiB in its list"
            })
    void aPackPastALimitIsRefusedAndTheOthersAreRead(String limit) throws IOException {
        pack("tea", TEA);
        IntFunction<String> language = number -> "assets/n" + number + "/lang/zh_cn.lang";
        byte[] zip =
                switch (limit) {
                    case "16 MiB of model lists" -> zip(files(20, language, "#".repeat(1 << 20)));
                    case "8 MiB of texts of its own" -> zip(files(1, language, lines(100_000)));
                    case "64 levels" -> zip(Map.of(CHINESE, "{a:" + "[".repeat(1 << 20)));
                    case "4096 namespaces" -> zip(files(Pack.MOST_FILES + 1, language, ""));
                    case "50000 entries" -> zip64(zip(TEA), 500_000_000L, null);
                    case "8 MiB in its list" -> zip64(zip(TEA), null, 2_000_000_000L);
                    default -> bomb();
                };
        write("big.zip", zip);
        assertEquals("绿茶", read("zh_cn").name("tea:iced"));
        assertEquals(1, log.count("big.zip gives no names: it has more than " + limit), log.lines::toString);
    }

    private static byte[] bomb() throws IOException {
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(data)) {
            zip.setLevel(1);
            zip.putNextEntry(new ZipEntry(CHINESE));
            byte[] mebibyte = new byte[1 << 20];
            for (int count = 0; count < 300; count++) {
                zip.write(mebibyte);
            }
        }
        return data.toByteArray();
    }

    @Tag("slow")
    @Test
    void allPacksTogetherAreBoundedAndASmallOneStillFits() throws IOException {
        for (int number = 0; number < 5; number++) {
            pack("big" + number, Map.of("assets/n/lang/zh_cn.lang", lines(50_000)));
        }
        pack("tea", TEA);
        for (int number = 0; number <= Pack.MOST_FILES; number++) {
            write("wide/assets/n/lang/" + number, new byte[0]);
        }
        assertEquals("绿茶", read("zh_cn").name("tea:iced"));
        assertEquals(1, log.count("big4 gives no names: it has more than 32 MiB of texts together"));
        assertEquals(1, log.count("wide gives no names: it has more than 4096"));
        for (int number = 0; number < PackFolder.MOST_PACKS; number++) {
            Files.createDirectory(game.resolve(PackFolder.NAME).resolve("empty" + number));
        }
        read("zh_cn");
        assertEquals(1, log.count("Only 2000 of the model packs"));
    }

    @Test
    void aDamagedPackGivesPlainNamesOrNoneAndSparesItsNeighbour() throws IOException {
        pack("good", Map.of("assets/good/lang/zh_cn.lang", "model.good.one.name=好"));
        String[] pieces = {"{", "}", "[", "]", "\"", "\\", "\\u", "\\n", ",", ":", "=", "/*", "\n", "§", "\0", "🍵"};
        List<String> paths = TEA.keySet().stream().sorted().toList();
        Random random = new Random(5);
        int rounds = Integer.getInteger("rounds", 1500);
        int named = 0;
        for (int round = 0; round < rounds; round++) {
            Map<String, String> files = new HashMap<>(TEA);
            for (int blows = random.nextInt(6); blows > 0; blows--) {
                String path = paths.get(random.nextInt(paths.size()));
                String piece = pieces[random.nextInt(pieces.length)].repeat(random.nextInt(20) == 0 ? 3000 : 1);
                int at = random.nextInt(files.get(path).length());
                files.put(
                        path,
                        new StringBuilder(files.get(path))
                                .replace(at, at + random.nextInt(3), piece)
                                .toString());
            }
            byte[] zip = random.nextBoolean() ? zip(files) : zip64(zip(files), null, null);
            for (int blows = random.nextInt(-2, 4); blows > 0; blows--) {
                zip[zip.length - 1 - random.nextInt(random.nextBoolean() ? 100 : zip.length)] = (byte) random.nextInt();
            }
            write("tea.zip", zip);
            ModelNames names = read("zh_cn");
            assertEquals("好", names.name("good:one"), log.lines::toString);
            for (String id : List.of("tea:iced", "tea:black", "tea:oolong", "tea:white")) {
                String name = names.name(id);
                assertFalse(name.isBlank() || name.contains("§") || name.contains("\n"), name);
                assertTrue(Text.length(name) <= Limits.WORD_LENGTH
                        && names.aliases(id).size() <= 4);
            }
            named += names.name("tea:iced").equals("绿茶") ? 1 : 0;
            log.lines.clear();
        }
        assertTrue(named > rounds / 10 && named < rounds * 9 / 10, "the damage is too heavy or too light");
    }
}
