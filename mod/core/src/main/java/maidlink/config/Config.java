package maidlink.config;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;

/** The mod's settings. {@code caFile} may be null. */
public record Config(URI url, String token, Path caFile, long budgetNanos, List<String> warnings) {
    /** Leaves the token out, so that no log can show it. */
    @Override
    public String toString() {
        return "url=" + url + " ca_file=" + caFile + " tick_budget_ms=" + budgetNanos / 1e6;
    }
}
