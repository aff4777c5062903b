package maidlink.names;

import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import java.io.IOException;
import java.io.StringReader;
import java.util.Iterator;

/**
 * The three kinds of file that hold names. JSON is read with the game's own Gson, as leniently as TLM reads it, since
 * packs have comments. It is read as a stream, because a tree can take a hundred times the size of its file.
 */
final class PackFormats {
    static final int DEEPEST = 64;

    private PackFormats() {}

    static void readModelList(String text, Texts found) throws IOException {
        JsonReader json = lenient(text);
        json.beginObject();
        while (json.hasNext()) {
            if (json.nextName().equals("model_list")) {
                json.beginArray();
                while (json.hasNext()) {
                    readModel(json, found);
                }
                json.endArray();
            } else {
                skip(json, 0);
            }
        }
    }

    private static void readModel(JsonReader json, Texts found) throws IOException {
        if (json.peek() != JsonToken.BEGIN_OBJECT) {
            skip(json, 0);
            return;
        }
        String id = null;
        String name = null;
        json.beginObject();
        while (json.hasNext()) {
            switch (json.nextName()) {
                case "model_id" -> id = string(json);
                case "name" -> name = string(json);
                default -> skip(json, 0);
            }
        }
        json.endObject();
        if (id != null) {
            found.addModel(id.contains(":") ? id : "minecraft:" + id, name);
        }
    }

    static void readJsonLanguage(String text, String language, Texts found) throws IOException {
        JsonReader json = lenient(text);
        json.beginObject();
        while (json.hasNext()) {
            String key = json.nextName();
            String value = string(json);
            if (value != null) {
                found.addTranslation(language, key, value);
            }
        }
    }

    /** The older ".lang" form: {@code key=text} lines, and comments that start with #. */
    static void readLinesLanguage(String text, String language, Texts found) throws TooLarge {
        for (Iterator<String> lines = text.replace("\ufeff", "").lines().iterator(); lines.hasNext(); ) {
            String[] parts = lines.next().split("=", 2);
            if (parts.length == 2 && !parts[0].startsWith("#")) {
                found.addTranslation(language, parts[0], parts[1]);
            }
        }
    }

    private static JsonReader lenient(String text) {
        JsonReader json = new JsonReader(new StringReader(text));
        json.setLenient(true);
        return json;
    }

    /** The next value as text, or null if it is of another kind. */
    private static String string(JsonReader json) throws IOException {
        if (json.peek() == JsonToken.STRING || json.peek() == JsonToken.NUMBER) {
            return json.nextString();
        }
        skip(json, 0);
        return null;
    }

    /** Gson's own skipping has no limit on depth, and keeps three arrays as long as the depth. */
    private static void skip(JsonReader json, int depth) throws IOException {
        if (depth > DEEPEST) {
            throw new TooLarge(DEEPEST, "levels of nesting in its JSON");
        } else if (json.peek() == JsonToken.BEGIN_ARRAY) {
            json.beginArray();
            while (json.hasNext()) {
                skip(json, depth + 1);
            }
            json.endArray();
        } else if (json.peek() == JsonToken.BEGIN_OBJECT) {
            json.beginObject();
            while (json.hasNext()) {
                json.nextName();
                skip(json, depth + 1);
            }
            json.endObject();
        } else {
            json.skipValue();
        }
    }
}
