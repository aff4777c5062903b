package maidlink.game;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import maidlink.text.Faults;
import maidlink.text.Text;
import maidlink.wire.Catalog;
import maidlink.wire.Limits;
import maidlink.wire.MsgPackWriter;

/** A catalog, and for each of its categories the getters of its items. */
public record Content<M>(Catalog catalog, List<List<Function<M, String>>> getters) {
    /** Leaves these categories out, so that their getters are never called. */
    Content<M> without(Set<String> ids) {
        List<Catalog.Category> all = catalog.categories();
        List<Integer> kept = IntStream.range(0, all.size())
                .filter(i -> !ids.contains(all.get(i).id()))
                .boxed()
                .toList();
        return new Content<>(
                new Catalog(kept.stream().map(all::get).toList(), catalog.tasks(), catalog.tools()),
                kept.stream().map(getters::get).toList());
    }

    /** Collects what the game's registers hold, and leaves out whatever would make the daemon refuse a catalog. */
    public static final class Builder<M> {
        private static final int TEXT_LENGTH = 2000;
        /** For each of categories, tasks and tools, so that the three together fit a message. */
        private static final int PART_BYTES = Limits.MESSAGE_BYTES / 4;

        /** An item of a category, with its getter. */
        public record Source<M>(String key, String label, Function<M, String> getter) {}

        private final Faults faults;
        private final List<Catalog.Category> categories = new ArrayList<>();
        private final List<List<Function<M, String>>> getters = new ArrayList<>();
        private final List<Catalog.Task> tasks = new ArrayList<>();
        private final List<Catalog.Tool> tools = new ArrayList<>();
        private final Map<String, Set<String>> names = new HashMap<>();
        private final Map<String, Integer> bytes = new HashMap<>();

        public Builder(Faults faults) {
            this.faults = faults;
        }

        public void category(String id, String summary, boolean prompt, List<Source<M>> sources) {
            category(id, summary, prompt, sources, 0);
        }

        public void category(String id, String summary, boolean prompt, List<Source<M>> sources, int freshEnoughMs) {
            if (!admit("category", id, Limits.ITEMS, text(summary))) {
                return;
            }
            List<Source<M>> kept = sources.stream()
                    .filter(source -> admit("item", source.key(), Limits.ITEMS, text(source.label())))
                    .toList();
            List<Catalog.Item> items = kept.stream()
                    .map(source -> new Catalog.Item(source.key(), text(source.label())))
                    .toList();
            categories.add(new Catalog.Category(id, text(summary), prompt, items, freshEnoughMs));
            getters.add(kept.stream().map(Source::getter).toList());
        }

        public void task(String id, String summary) {
            if (admit("task", id, Limits.TASKS, text(summary))) {
                tasks.add(new Catalog.Task(id, text(summary).isBlank() ? null : text(summary)));
            }
        }

        /** Throws if the schema is not JSON that the protocol can carry. */
        public void tool(String name, String summary, Map<?, ?> schema) {
            Map<String, Object> parameters = object(schema, 0);
            if (admit("tool", name, Limits.TOOLS, List.of(text(summary), parameters))) {
                tools.add(new Catalog.Tool(name, text(summary), parameters));
            }
        }

        public Content<M> build() {
            return new Content<>(new Catalog(categories, tasks, tools), getters);
        }

        private boolean admit(String kind, String name, int most, Object rest) {
            Set<String> taken = names.computeIfAbsent(kind, absent -> new HashSet<>());
            String part = kind.equals("item") ? "category" : kind;
            String why;
            if (name == null || name.isEmpty() || name.length() > Limits.WORD_LENGTH) {
                why = "its name is missing or too long";
            } else if (taken.contains(name)) {
                why = "its name is taken";
            } else {
                int total = bytes.getOrDefault(part, 0) + MsgPackWriter.pack(List.of(name, rest)).length;
                if (taken.size() < most && total <= PART_BYTES) {
                    bytes.put(part, total);
                    return taken.add(name);
                }
                why = "the catalog is full";
            }
            faults.report("Listing the " + kind + " " + Text.cut(name, 80), new IllegalArgumentException(why));
            return false;
        }

        private static String text(String text) {
            return text == null ? "" : Text.cut(text, TEXT_LENGTH);
        }

        private static Map<String, Object> object(Map<?, ?> map, int depth) {
            Map<String, Object> object = new LinkedHashMap<>();
            map.forEach((key, value) -> object.put(String.valueOf(key), json(value, depth + 1)));
            // An add-on lists each owner's own choices here, so it has none for the catalog. Its tool checks the value.
            object.remove("enum", List.of());
            return object;
        }

        private static Object json(Object value, int depth) {
            if (depth > Limits.DEPTH) {
                throw new IllegalArgumentException("the schema is nested too deep");
            } else if (value instanceof Map<?, ?> map && map.size() <= Limits.ENTRIES) {
                return object(map, depth);
            } else if (value instanceof List<?> list && list.size() <= Limits.ENTRIES) {
                return list.stream().map(entry -> json(entry, depth + 1)).toList();
            } else if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
                // Gson reads every number as a double, but `"maxItems": 3.0` upsets some model providers.
                double exact = number.doubleValue();
                return exact == (long) exact ? (Object) (long) exact : (Object) exact;
            } else if (value == null || value instanceof String || value instanceof Boolean) {
                return value;
            }
            throw new IllegalArgumentException("the schema holds a value that the protocol cannot");
        }
    }
}
