package maidlink.config;

import java.io.ByteArrayInputStream;
import java.net.IDN;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.text.Normalizer;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import maidlink.text.Text;

/** The config's values as people type them. Each method takes null for a value that is not set. */
final class Forms {
    private static final String EXAMPLE = "such as ws://127.0.0.1:8767/survival";
    private static final Pattern MILLISECONDS = Pattern.compile("(\\d*[.,]?\\d{1,2}|\\d*\\.\\d+) *(?:ms|毫秒)?");
    private static final Map<String, String> SCHEMES = Map.of("ws", "ws", "http", "ws", "wss", "wss", "https", "wss");
    private static final Pattern LIST_MARKS = Pattern.compile("[\\h,;，；、\\[\\]\"'“”‘’]+");
    /** Minecraft's codes for what people write in their place. */
    private static final Map<String, String> LANGUAGES = Map.of(
            "zh", "zh_cn", "中文", "zh_cn", "简体中文", "zh_cn", "繁體中文", "zh_tw", "ja", "ja_jp", "日本語", "ja_jp", "en",
            "en_us", "english", "en_us");

    private Forms() {}

    static URI url(String typed) throws BadConfig {
        if (typed == null) {
            throw new BadConfig("url is not set; it is the daemon's address and this server's name, " + EXAMPLE);
        }
        // Panels that save the file as Java properties write "ws\://".
        String text =
                typed.replace("\\:", ":").replace('：', ':').replace('／', '/').replaceFirst("/$", "");
        try {
            URI url = new URI(text.contains("://") ? text : "ws://" + text);
            String scheme = SCHEMES.get(String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT));
            if (scheme == null) {
                throw new BadConfig("url must start with ws:// or wss://");
            }
            String authority = asciiAuthority(url);
            if (authority.contains("@") || url.getRawQuery() != null || url.getRawFragment() != null) {
                throw new BadConfig("url must have no @, ? or #; the secret goes in token");
            }
            // Docker's names have underscores, which Java's parser refuses.
            URI server = new URI(scheme + "://" + authority.replace('_', 'x') + "/");
            if (server.getHost() == null || server.getPort() == 0 || server.getPort() > 65535) {
                throw new BadConfig("url has a bad host or port; write it " + EXAMPLE);
            }
            if (scheme.equals("wss") && authority.contains("_")) {
                throw new BadConfig(
                        "url has a _ in its host, and Java accepts no certificate for such a name; give the host another name, or use its address");
            }
            if (url.getRawPath().length() < 2) {
                throw new BadConfig("url must end in this server's name in the daemon's config, " + EXAMPLE);
            }
            return new URI(new URI(scheme + "://" + authority + url.getRawPath()).toASCIIString());
        } catch (URISyntaxException | IllegalArgumentException error) {
            throw new BadConfig("url is not a URL " + EXAMPLE);
        }
    }

    /** A Chinese domain has another spelling in the DNS. */
    private static String asciiAuthority(URI url) {
        String[] hostAndPort = Objects.toString(url.getRawAuthority(), "").split("(?=:)", 2);
        return IDN.toASCII(hostAndPort[0]) + (hostAndPort.length > 1 ? hostAndPort[1] : "");
    }

    static String token(String typed) throws BadConfig {
        if (typed == null) {
            throw new BadConfig("token is not set; run `maidlink setup GAME_FOLDER`, or copy this server's"
                    + " token from the daemon's config");
        }
        String token = typed.replaceFirst("(?i)^(?:authorization: *)?bearer +", "");
        if (token.length() > 4096 || !token.matches("[ -~]+")) {
            throw new BadConfig("token must be plain ASCII, 4096 characters at most (请改用半角符号)");
        }
        return token;
    }

    static Path path(String typed, Path config) throws BadConfig {
        try {
            return typed == null ? null : config.resolveSibling(typed);
        } catch (InvalidPathException error) {
            throw new BadConfig("ca_file is not a path that this system allows");
        }
    }

    /** The daemon's own, as `maidlink setup` writes it: the base64 of a PEM file, on one line. */
    static Certificate certificate(String typed) throws BadConfig {
        if (typed == null) {
            return null;
        }
        try {
            byte[] der = Base64.getMimeDecoder().decode(typed.replaceAll("-----[A-Z ]+-----", ""));
            return CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der));
        } catch (IllegalArgumentException | CertificateException error) {
            throw new BadConfig("certificate is damaged; run `maidlink setup` again, and upload this file whole");
        }
    }

    /** A wrong language is no reason to keep the link down, so it gives a warning and the default. */
    static String language(String typed, List<String> warnings) {
        String text = Normalizer.normalize(typed == null ? Config.DEFAULT_LANGUAGE : typed, Normalizer.Form.NFKC)
                .toLowerCase(Locale.ROOT)
                .replace('-', '_');
        String code = LANGUAGES.getOrDefault(text, text);
        if (code.matches("[a-z]{2,3}_[a-z]{2,3}|lzh")) {
            return code;
        }
        warnings.add("language is ignored: it must be a code of Minecraft's, such as zh_cn, zh_tw, ja_jp or en_us");
        return Config.DEFAULT_LANGUAGE;
    }

    static Set<String> categories(String typed) {
        return LIST_MARKS
                .splitAsStream(typed == null ? "" : typed)
                .filter(id -> !id.isEmpty())
                .collect(Collectors.toUnmodifiableSet());
    }

    static long budgetNanos(String typed) throws BadConfig {
        String text = Normalizer.normalize(typed == null ? "1" : typed, Normalizer.Form.NFKC);
        Matcher number = MILLISECONDS.matcher(Text.cut(text, 40).toLowerCase(Locale.ROOT));
        double ms = number.matches() ? Double.parseDouble(number.group(1).replace(',', '.')) : 0;
        if (ms < 0.1 || ms > 25) {
            throw new BadConfig("tick_budget_ms must be a number from 0.1 to 25");
        }
        return Math.round(ms * 1e6);
    }
}
