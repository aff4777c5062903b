package maidlink.wire;

import java.util.List;
import java.util.Map;

/** What the game has. A category's items are in the order of the values in a sample of it. */
public record Catalog(List<Category> categories, List<Task> tasks, List<Tool> tools) {
    /** Readers are promised no newer values than {@code freshEnoughMs}, so it need not be read more often. */
    public record Category(String id, String summary, boolean prompt, List<Item> items, int freshEnoughMs) {
        public Category(String id, String summary, boolean prompt, List<Item> items) {
            this(id, summary, prompt, items, 0);
        }
    }

    public record Item(String key, String label) {}

    /** The summary may be null. */
    public record Task(String id, String summary) {}

    public record Tool(String name, String summary, Map<String, Object> parameters) {}
}
