package maidlink.config;

import java.net.URI;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Set;

/** The mod's settings. {@code caFile} and {@code certificate} may be null, and {@code language} is one of Minecraft's codes. */
public record Config(
        URI url,
        String token,
        Path caFile,
        Certificate certificate,
        long budgetNanos,
        String language,
        Set<String> skipCategories,
        List<String> warnings) {
    public static final String DEFAULT_LANGUAGE = "zh_cn";

    /** The URL's host, with no brackets. {@link URI#getHost} finds none in a name with an underscore. */
    public String host() {
        return url.getRawAuthority().replaceAll(":\\d*$|[\\[\\]]", "");
    }

    /** The server's name in the daemon's config. A reverse proxy may need more of a path before it. */
    public String server() {
        return url.getPath().substring(url.getPath().lastIndexOf('/') + 1);
    }

    /** Leaves the token out, so that no log can show it. */
    @Override
    public String toString() {
        return "url=" + url + " ca_file=" + caFile + " tick_budget_ms=" + budgetNanos / 1e6 + " language=" + language
                + " skip_categories=" + skipCategories;
    }
}
