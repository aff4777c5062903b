package maidlink.names;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import maidlink.text.Log;
import maidlink.text.Text;
import maidlink.wire.Limits;

/**
 * What players see above a maid who has no name tag. Only TLM's client translates a model's name, so a dedicated server
 * has just its key, and the translations lie unread in the model packs. This is immutable, and any thread may use it.
 */
public final class ModelNames {
    /** Knows no pack, and so turns every key into words. */
    public static final ModelNames EMPTY = new ModelNames("en_us", Map.of(), Map.of());

    private static final List<String> ALIAS_LANGUAGES = List.of("zh_cn", "zh_tw", "ja_jp", "en_us");
    private static final Pattern MODEL_ID = Pattern.compile("[a-z0-9_.-]+:[a-z0-9_./-]+");
    /** The key of a model whose pack gives it no name. The group is the path of its id. */
    private static final Pattern USUAL_KEY = Pattern.compile("model\\.[\\w-]+\\.([\\w./-]+)\\.name");
    /** Each extra texture makes a model with the same name, whose id ends in the MD5 of the texture's path. */
    private static final Pattern TEXTURE_SUFFIX = Pattern.compile("_[0-9a-f]{32}$");
    /** What TLM calls a maid whose pack the server does not have. */
    private static final String NO_MODEL_KEY = "entity.touhou_little_maid.maid";

    private final String language;
    /** By model id: a name, or a key in braces. */
    private final Map<String, String> models;
    /** The keys that those models use. */
    private final Set<String> keys;
    /** By language, and then by key. */
    private final Map<String, Map<String, String>> translations = new HashMap<>();

    private ModelNames(String language, Map<String, String> models, Map<String, Map<String, String>> texts) {
        this.language = language;
        this.models = models;
        keys = models.values().stream()
                .filter(ModelNames::isBraced)
                .map(name -> name.substring(1, name.length() - 1))
                .collect(Collectors.toSet());
        texts.forEach((code, all) -> translations.put(
                code,
                all.entrySet().stream()
                        .filter(text -> isKey(text.getKey()))
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue))));
    }

    /** Reads the packs in the game's folder, so keep it off the game thread. It logs what is wrong, and never throws. */
    public static ModelNames read(Path gameFolder, String language, Log log) {
        try {
            Set<String> languages = new HashSet<>(ALIAS_LANGUAGES);
            languages.add(language);
            Texts texts = PackFolder.read(gameFolder.resolve(PackFolder.NAME), languages, log);
            return new ModelNames(language, texts.models, texts.translations);
        } catch (RuntimeException | LinkageError | OutOfMemoryError error) {
            log.warn("The names in " + PackFolder.NAME + " could not be read.", error);
            return EMPTY;
        }
    }

    /**
     * A key, bare or in braces, in the chosen language. As in the client, English stands in for a missing translation.
     * A key with neither becomes words, such as "Hakurei Reimu". Other text stays as it is.
     */
    public String translate(String keyOrText) {
        String key = keyOf(keyOrText);
        if (key == null) {
            return keyOrText;
        }
        String name = lookUp(language, key);
        name = name == null ? lookUp("en_us", key) : name;
        return name == null ? words(key) : name;
    }

    /** The name of a model such as {@code touhou_little_maid:hakurei_reimu}. */
    public String name(String modelId) {
        return translate(nameInPack(modelId));
    }

    /** Every different name that a model has in Chinese, Japanese and English. It takes the model's id or its key. */
    public List<String> aliases(String modelIdOrKey) {
        String key = keyOf(MODEL_ID.matcher(modelIdOrKey).matches() ? nameInPack(modelIdOrKey) : modelIdOrKey);
        return ALIAS_LANGUAGES.stream()
                .map(code -> lookUp(code, key))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    private String nameInPack(String modelId) {
        String id = models.containsKey(modelId)
                ? modelId
                : TEXTURE_SUFFIX.matcher(modelId).replaceFirst("");
        return models.getOrDefault(id, usualName(id));
    }

    static String usualName(String modelId) {
        return "{model." + modelId.replace(':', '.') + ".name}";
    }

    private String lookUp(String code, String key) {
        Map<String, String> names = translations.get(code);
        return names == null ? null : names.get(key);
    }

    /** Null for text that is no key. */
    private String keyOf(String text) {
        if (isBraced(text)) {
            return text.substring(1, text.length() - 1);
        }
        return isKey(text) ? text : null;
    }

    private boolean isKey(String text) {
        return keys.contains(text)
                || text.equals(NO_MODEL_KEY)
                || USUAL_KEY.matcher(text).matches();
    }

    static boolean isBraced(String name) {
        return name.startsWith("{") && name.endsWith("}");
    }

    private static String words(String key) {
        Matcher usual = USUAL_KEY.matcher(key);
        String stem = key.replaceFirst("\\.name$", "");
        String path = usual.matches() ? usual.group(1) : stem.substring(stem.lastIndexOf('.') + 1);
        String words = Arrays.stream(path.split("[_./-]"))
                .filter(word -> !word.isEmpty())
                .map(word -> word.substring(0, 1).toUpperCase(Locale.ROOT) + word.substring(1))
                .collect(Collectors.joining(" "));
        String name = shown(words);
        return name.isEmpty() ? "Maid" : name;
    }

    /** A pack's text as a name: one short line, with no colour codes. */
    static String shown(String text) {
        return Text.cut(Text.plain(Text.cut(text, 4 * Limits.WORD_LENGTH)), Limits.WORD_LENGTH);
    }
}
