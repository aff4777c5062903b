package maidlink.config;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.URI;
import java.net.URL;
import java.net.http.HttpRequest;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
    private static final Path FILE = Path.of("config", ConfigFile.NAME);
    private static final String URL = "url = ws://127.0.0.1:8767/survival\n";
    private static final String TOKEN = "token = s3cret-T0ken\n";

    private static Config parse(String text) throws BadConfig {
        return ConfigFile.parse(text.getBytes(StandardCharsets.UTF_8), FILE);
    }

    private static void assertUsual(Config config) {
        assertEquals(
                new Config(
                        URI.create("ws://127.0.0.1:8767/survival"),
                        "s3cret-T0ken",
                        null,
                        null,
                        1_000_000,
                        "zh_cn",
                        Set.of(),
                        List.of()),
                config);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\ufeff" + URL + TOKEN,
                "url=ws://127.0.0.1:8767/survival\r\ntoken=s3cret-T0ken\r\n",
                "url=ws://127.0.0.1:8767/survival\rtoken=s3cret-T0ken",
                "  URL \t= \"ws://127.0.0.1:8767/survival/\"  # ours\n\n\tToken : ' s3cret-T0ken '\u00a0\n",
                "url＝“ws：//127.0.0.1：8767/survival”\ntoken：\u3000s3cret-T0ken\u200b ＃ 密钥",
                "url=ws\\://127.0.0.1\\:8767/survival\n" + TOKEN,
                "url = 127.0.0.1:8767/survival\ntoken = Bearer s3cret-T0ken",
                "url = HTTP://127.0.0.1:8767/survival\ntoken = \"Authorization: bearer  s3cret-T0ken\"",
                "! a\n; b\n" + URL + "token = # none yet\n" + TOKEN + TOKEN + "ca_file =\ntick-budget-ms = １ ms",
            })
    void readsWhatPeopleType(String text) throws BadConfig {
        assertUsual(parse(text));
    }

    @Test
    void noBytesInACommentMatter() throws BadConfig {
        for (int pair = 0x8000; pair <= 0xffff; pair += 0x100) {
            for (int second : new int[] {'"', '#', '\\', 0x85, 0xa0, 0xff}) {
                String bytes = (char) (pair >> 8) + "" + (char) second + (char) (pair >> 8);
                String text = "# " + bytes + "\n" + URL.strip() + " # " + bytes + "\ntoken = 's3cret-T0ken' # " + bytes;
                assertUsual(ConfigFile.parse(text.getBytes(StandardCharsets.ISO_8859_1), FILE));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "x-UTF-16LE-BOM", "GBK"})
    void readsWhatWindowsSaves(String encoding) throws BadConfig {
        assertUsual(ConfigFile.parse(("# 设置\r\n" + URL + TOKEN).getBytes(Charset.forName(encoding)), FILE));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "GBK | url = ws://h/s;token = “s3cret” | line 2 cannot be read",
                "Big5 | url = ws://h/s;token = 「s3cret」 | line 2 cannot be read",
                "Shift_JIS | url = ws://h/s;token = “s3cret” | line 2 cannot be read",
                "windows-1252 | url = ws://h/s;token = “s3cret” | line 2 cannot be read",
                "GBK | url = ws://h/生存;token = s3cret | line 1 cannot be read",
                "GBK | url = ws://h/s;token = s3cret # 密钥;ca_file = 证书.pem | line 3 cannot be read",
                "GBK | url = ws://h/s;token：s3cret | line 2 cannot be read",
                "GBK | url = ws://h/s;token = s3cret;语言 = zh_cn | line 3 cannot be read",
                "Big5 | url = ws://h/s;token = s3cret;skip_categories = 種田 | line 3 cannot be read",
                "UTF-16LE | url = ws://h/s;token = s3cret | line 1 cannot be read",
            })
    void aSettingInAnotherEncodingIsBlamedOnTheEncoding(String encoding, String lines, String expected) {
        byte[] data = lines.replace(';', '\n').getBytes(Charset.forName(encoding));
        String message = assertThrows(BadConfig.class, () -> ConfigFile.parse(data, FILE))
                .getMessage();
        assertTrue(message.contains(expected) && message.contains("save it as UTF-8"), message);
        assertFalse(message.contains("s3cret"));
    }

    @ParameterizedTest
    @CsvSource({
        "maid_daemon:8767, maid_daemon",
        "_a_.lan, _a_.lan",
        "[::1], ::1",
        "[::1]:80, ::1",
        "女仆.test:80, xn--smq03x.test"
    })
    void findsTheHost(String authority, String host) throws BadConfig {
        assertEquals(host, parse("url = " + authority + "/s\n" + TOKEN).host());
    }

    @Test
    void keepsWhatIsMeant() throws BadConfig {
        Config config =
                parse("url = https://[::1]:65535/生存\ntoken = a#b=c\nca_file = my certs\\ca.pem\ntick_budget_ms = 0,5");
        assertEquals("wss://[::1]:65535/%E7%94%9F%E5%AD%98", config.url().toString());
        assertEquals("a#b=c", config.token());
        assertEquals(Path.of("config", "my certs\\ca.pem"), config.caFile());
        assertEquals(500_000, config.budgetNanos());
        assertFalse(config.toString().contains("a#b=c"));
        assertEquals(100_000, parse(URL + TOKEN + "tick_budget_ms=.1").budgetNanos());
        assertEquals(
                25_000_000,
                parse("url=ws://h/s\n" + TOKEN + "tick_budget_ms=25毫秒").budgetNanos());
        assertEquals(
                List.of(
                        "line 3 is ignored: it sets none of url, token, ca_file, certificate, tick_budget_ms, language, skip_categories"),
                parse(URL + TOKEN + "s3cret").warnings());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "token = s3cret | url is not set",
                "url = ws://h/s | token is not set",
                "url = ws://h/s;tokn = s3cret | also, line 2 is ignored",
                "url = ftp://h/s;token = s3cret | must start with ws://",
                "url = ws://h:8767/;token = s3cret | must end in this server's name",
                "url = wss://my_host/s;token = s3cret | no certificate for such a name",
                "url = ws://my_host:65536/s;token = s3cret | bad host or port",
                "url = ws://192.168.1/s;token = s3cret | bad host or port",
                "url = ws://me:s3cret@my_host/s | the secret goes in token",
                "url = ws://h:0/s;token = s3cret | bad host or port",
                "url = ws://h:65536/s;token = s3cret | bad host or port",
                "url = ws://h/s?token=s3cret | the secret goes in token",
                "url = ws://me:s3cret@h/s | the secret goes in token",
                "url = ws://h/s s3cret | is not a URL",
                "url = ws://h/s;token = s3cret密 | plain ASCII",
                "url = ws://h/s;token = s3cret;token = other | line 3 sets token a second time",
                "url = ws://h/s;token = s3cret;tick_budget_ms = 0.09 | from 0.1 to 25",
                "url = ws://h/s;token = s3cret;tick_budget_ms = 1,000 | from 0.1 to 25",
                "url = ws://h/s;token = s3cret;tick_budget_ms = 26 | from 0.1 to 25",
            })
    void saysWhatIsWrongWithoutTheToken(String lines, String expected) {
        String message = assertThrows(BadConfig.class, () -> parse(lines.replace(';', '\n')))
                .getMessage();
        assertTrue(message.contains(expected) && !message.contains("s3cret"), message);
    }

    @ParameterizedTest
    @CsvSource({"en_us, en_us, 0", "zh-TW, zh_tw, 0", "ＪＡ, ja_jp, 0", "“English”, en_us, 0", "../x, zh_cn, 1"})
    void theLanguageIsKnownEvenWithoutAToken(String typed, String code, int warnings, @TempDir Path folder)
            throws Exception {
        Config config = parse(URL + TOKEN + "language = " + typed);
        assertEquals(
                List.of(code, warnings),
                List.of(config.language(), config.warnings().size()));
        Path file = folder.resolve(ConfigFile.NAME);
        assertEquals("zh_cn", ConfigFile.language(file));
        assertEquals(code, ConfigFile.language(Files.writeString(file, "language = " + typed)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a_b,c:d", "a_b c:d # slow", "a_b，c:d、", "[\"a_b\", 'c:d']", "“a_b”; “c:d”"})
    void categoriesAreListedInAnyUsualWay(String typed) throws BadConfig {
        assertEquals(
                Set.of("a_b", "c:d"),
                parse(URL + TOKEN + "skip_categories = " + typed).skipCategories());
    }

    @Test
    void aFirstStartWritesACommentedFile(@TempDir Path folder) throws Exception {
        Path file = folder.resolve(FILE);
        assertTrue(assertThrows(BadConfig.class, () -> ConfigFile.load(file))
                .getMessage()
                .contains(file + ", token is not set"));
        assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
        Files.writeString(file, TOKEN, StandardOpenOption.APPEND);
        assertUsual(ConfigFile.load(file));
        Files.writeString(file, "#".repeat(ConfigFile.MOST_BYTES), StandardOpenOption.APPEND);
        assertTrue(assertThrows(BadConfig.class, () -> ConfigFile.load(file))
                .getMessage()
                .contains("not the mod's config"));
        assertTrue(assertThrows(BadConfig.class, () -> ConfigFile.load(folder))
                .getMessage()
                .contains("cannot be read"));
    }

    @Test
    void damagedFilesGiveAnErrorOrSettingsThatCanBeDialled() {
        String[] pieces = {
            "\n", "\r", "\"", "'", "#", " ", "=", ":", "/", "\\", "%", "@", "[", "]", "\0", "\ufeff", "密", "🍵", ".",
            ",", "9", "url=", "Bearer ", "\u2028", "\u007f"
        };
        Random random = new Random(3);
        int accepted = 0;
        int rounds = Integer.getInteger("rounds", 5000);
        for (int round = rounds; round > 0; round--) {
            StringBuilder text = new StringBuilder(
                    URL + TOKEN + "ca_file = ca.pem\ntick_budget_ms = 1.5\nlanguage = en\nskip_categories = a, b\n");
            for (int blows = random.nextInt(1, 5); blows > 0; blows--) {
                int at = random.nextInt(text.length());
                text.replace(
                        at,
                        at + random.nextInt(3),
                        pieces[random.nextInt(pieces.length)].repeat(random.nextInt(50) == 0 ? 3000 : 1));
            }
            byte[] data = text.toString().getBytes(StandardCharsets.UTF_8);
            if (random.nextInt(4) == 0) {
                data[random.nextInt(data.length)] = (byte) random.nextInt();
            }
            try {
                Config config = ConfigFile.parse(data, FILE);
                HttpRequest.newBuilder(URI.create(config.url()
                                .toString()
                                .replaceFirst("ws", "http")
                                .replace('_', 'x')))
                        .header("Authorization", "Bearer " + config.token());
                assertFalse(config.warnings().toString().contains("s3cret"));
                accepted++;
            } catch (BadConfig refused) {
                assertFalse(refused.getMessage().contains("s3cret"));
            }
        }
        assertTrue(accepted > rounds / 10, "too few inputs were accepted");
    }
}
