package maidlink.names;

import java.util.HashMap;
import java.util.Map;

/** The models and translations of one file, one pack or all packs. A later text replaces an earlier one. */
final class Texts {
    /** No name's key, and no model's id, is longer. */
    private static final int LONGEST_KEY = 256;
    /** What the two strings and the map's entry take, besides two bytes for each character. */
    private static final int BYTES_PER_TEXT = 128;

    /** By model id: a name, or a key in braces. */
    final Map<String, String> models = new HashMap<>();
    /** By language, and then by key. */
    final Map<String, Map<String, String>> translations = new HashMap<>();

    private final int mostMebibytes;
    private final String owner;
    private long bytes;

    Texts(int mostMebibytes, String owner) {
        this.mostMebibytes = mostMebibytes;
        this.owner = owner;
    }

    /** The name is null if the pack gives none. */
    void addModel(String id, String name) throws TooLarge {
        String given = name == null ? "" : ModelNames.isBraced(name) ? name : ModelNames.shown(name);
        if (id.length() <= LONGEST_KEY && given.length() <= LONGEST_KEY) {
            put(models, id, given.isEmpty() ? ModelNames.usualName(id) : given);
        }
    }

    void addTranslation(String language, String key, String text) throws TooLarge {
        String name = ModelNames.shown(text);
        if (key.length() <= LONGEST_KEY && !name.isEmpty()) {
            put(in(language), key, name);
        }
    }

    /** Adds all of them, or none. */
    void addAll(Texts other) throws TooLarge {
        grow(other.bytes);
        models.putAll(other.models);
        other.translations.forEach((language, texts) -> in(language).putAll(texts));
    }

    private Map<String, String> in(String language) {
        return translations.computeIfAbsent(language, absent -> new HashMap<>());
    }

    private void put(Map<String, String> map, String key, String text) throws TooLarge {
        grow(BYTES_PER_TEXT + 2L * (key.length() + text.length()));
        map.put(key, text);
    }

    private void grow(long more) throws TooLarge {
        if (bytes + more > (long) mostMebibytes << 20) {
            throw new TooLarge(mostMebibytes, "MiB of texts " + owner);
        }
        bytes += more;
    }
}
