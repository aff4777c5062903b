package maidlink.config;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import maidlink.text.Text;

/**
 * Reads {@code name = value} lines as people save and paste them. {@link java.util.Properties} would take the
 * backslashes out of a Windows path, and keep quotes and trailing spaces.
 */
public final class ConfigFile {
    public static final String NAME = "maidlink.properties";
    static final int MOST_BYTES = 64 * 1024;

    private static final List<String> KEYS =
            List.of("url", "token", "ca_file", "certificate", "tick_budget_ms", "language", "skip_categories");
    private static final Pattern SETTING = Pattern.compile("([A-Za-z][\\w-]*)\\h*[=:＝：]\\h*(.*)", Pattern.DOTALL);
    private static final Pattern QUOTED = Pattern.compile("[\"'“”‘’「＂](.*?)[\"'“”‘’」＂]\\h*(?:[#＃].*)?", Pattern.DOTALL);
    private static final String NOT_UTF_8 =
            "the file has curly quotes or other characters in an encoding such as GBK; save it as UTF-8 (请将文件另存为 UTF-8 编码)";
    private static final String TEMPLATE =
            """
            # The maidlink mod's settings. While the link is down, a change takes effect within seconds.
            # `maidlink setup GAME_FOLDER` fills this file in, and the daemon's config to match.

            # Where the daemon listens, and this server's name in the daemon's config.
            url = ws://127.0.0.1:8767/survival

            # The token of that server in the daemon's config. Keep it secret.
            token =

            # For a wss:// URL whose certificate Java does not trust: its CA, as a PEM file beside this one.
            # ca_file = maidlink-ca.pem

            # How many milliseconds of each tick the mod may spend on reading maids.
            # tick_budget_ms = 1

            # The language in which a maid without a name tag is named, such as zh_cn, zh_tw, ja_jp or en_us.
            # language = zh_cn

            # Categories of her state that are never read, with commas between them.
            # skip_categories = nearby_entities
            """;

    private ConfigFile() {}

    /** Writes a commented file if there is none. */
    public static Config load(Path file) throws BadConfig {
        try {
            if (Files.notExists(file)) {
                create(file);
            }
            return parse(read(file), file);
        } catch (IOException error) {
            throw new BadConfig(file + " cannot be read or made (" + Text.describe(error) + ")");
        } catch (BadConfig error) {
            throw new BadConfig("in " + file + ", " + error.getMessage());
        }
    }

    /** The language alone, since maids need names also while the token is missing. {@link #load} tells of faults. */
    public static String language(Path file) {
        List<String> unheard = new ArrayList<>();
        try {
            return Forms.language(settings(decode(read(file)), unheard).get("language"), unheard);
        } catch (IOException | BadConfig error) {
            return Config.DEFAULT_LANGUAGE;
        }
    }

    private static byte[] read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(MOST_BYTES + 1);
        }
    }

    private static void create(Path file) throws IOException {
        Files.createDirectories(file.toAbsolutePath().getParent());
        Files.writeString(file, TEMPLATE, StandardOpenOption.CREATE_NEW);
        try {
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        } catch (UnsupportedOperationException | IOException noSuchModes) {
            // Windows and some mounted folders have no modes. The file holds no token yet.
        }
    }

    static Config parse(byte[] data, Path file) throws BadConfig {
        if (data.length > MOST_BYTES) {
            throw new BadConfig("there are more than " + MOST_BYTES + " bytes, so this is not the mod's config");
        }
        List<String> warnings = new ArrayList<>();
        Map<String, String> values = settings(decode(data), warnings);
        try {
            return new Config(
                    Forms.url(values.get("url")),
                    Forms.token(values.get("token")),
                    Forms.path(values.get("ca_file"), file),
                    Forms.certificate(values.get("certificate")),
                    Forms.budgetNanos(values.get("tick_budget_ms")),
                    Forms.language(values.get("language"), warnings),
                    Forms.categories(values.get("skip_categories")),
                    warnings);
        } catch (BadConfig error) {
            // A misspelt name is the likeliest reason why a setting is missing.
            throw warnings.isEmpty() ? error : new BadConfig(error.getMessage() + "; also, " + warnings.get(0));
        }
    }

    private static String decode(byte[] data) {
        // Java's UTF-16 reads the byte order mark that Notepad and PowerShell write.
        boolean marked = data.length >= 2 && (data[0] & 0xff) + (data[1] & 0xff) == 0xff + 0xfe;
        return new String(data, marked ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8);
    }

    private static Map<String, String> settings(String text, List<String> warnings) throws BadConfig {
        Map<String, String> values = new HashMap<>();
        int number = 0;
        for (String typed : text.replaceAll("[\\u200b\\ufeff]", "").split("\\r*\\n|\\r")) {
            number++;
            String line = trim(typed);
            if (line.isEmpty() || "#＃!;".indexOf(line.charAt(0)) >= 0) {
                continue;
            }
            Matcher setting = SETTING.matcher(line);
            String key = setting.matches()
                    ? setting.group(1).toLowerCase(Locale.ROOT).replace('-', '_')
                    : "";
            String value = unquote(key.isEmpty() ? line : setting.group(2));
            if (isGarbled(value)) {
                throw new BadConfig("line " + number + " cannot be read: " + NOT_UTF_8);
            }
            if (!KEYS.contains(key)) {
                warnings.add("line " + number + " is ignored: it sets none of " + String.join(", ", KEYS));
                continue;
            }
            String earlier = value.isEmpty() ? null : values.put(key, value);
            if (earlier != null && !earlier.equals(value)) {
                throw new BadConfig("line " + number + " sets " + key + " a second time; remove one of the two");
            }
        }
        return values;
    }

    /** Decoding leaves U+FFFD for bytes that are not UTF-8, and NULs for UTF-16 that has no byte order mark. */
    private static boolean isGarbled(String text) {
        return text.contains("\ufffd") || text.contains("\0");
    }

    private static String unquote(String value) {
        Matcher quoted = QUOTED.matcher(value);
        return trim(
                quoted.matches() ? quoted.group(1) : value.replaceFirst("(?s)(?:^|\\h)[#＃](?:\\h.*|$)|\\h[#＃].*", ""));
    }

    /** {@link String#strip} alone would keep the no-break spaces that web pages leave. */
    private static String trim(String text) {
        return text.replace('\u00a0', ' ').replace('\u202f', ' ').strip();
    }
}
