package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import net.minecraft.locale.Language;

/** Reads model packs for the stand-in game: the models for its server, and one language for its players' clients. */
final class Packs {
    static final String NAMESPACE = "touhou_little_maid";

    private static final Path FOLDER = Path.of("tlm_custom_pack");
    private static final List<String> LANGUAGES = List.of("zh_cn", "zh_tw", "ja_jp", "en_us");
    /** The stand-in's own pack: each model, and its name in each of those languages. */
    private static final List<String[]> OWN = Stream.of(
                    "hakurei_reimu,博丽灵梦,博麗靈夢,博麗 霊夢,Reimu Hakurei",
                    "izayoi_sakuya,十六夜咲夜,十六夜咲夜,十六夜 咲夜,Sakuya Izayoi",
                    "cirno,琪露诺,琪露諾,チルノ,Cirno",
                    "kirisame_marisa,雾雨魔理沙,霧雨魔理沙,霧雨 魔理沙,Marisa Kirisame",
                    "konpaku_youmu,魂魄妖梦,魂魄妖夢,魂魄 妖夢,Youmu Konpaku",
                    "kochiya_sanae,东风谷早苗,東風谷早苗,東風谷 早苗,Sanae Kochiya",
                    "hong_meiling,红美铃,紅美鈴,紅 美鈴,Hong Meiling",
                    "rumia,露米娅,露米婭,ルーミア,Rumia")
            .map(row -> row.split(","))
            .toList();

    private Packs() {}

    /** The game unpacks its default pack at each start. Ours stands in for it, unless a pack has its default model. */
    static void load(String clientLanguage, boolean singlePlayer) throws IOException {
        for (Path pack : list(FOLDER)) {
            try {
                if (Files.isDirectory(pack)) {
                    read(pack, clientLanguage);
                } else if (pack.toString().endsWith(".zip")) {
                    try (FileSystem zip = FileSystems.newFileSystem(pack)) {
                        read(zip.getPath("/"), clientLanguage);
                    }
                }
            } catch (IOException | RuntimeException error) {
                System.out.println("the game skips the rest of the pack " + pack.getFileName() + ": " + error);
            }
        }
        if (!EntityMaid.MODELS.containsKey(NAMESPACE + ":" + OWN.get(0)[0])) {
            read(writeOwn(), clientLanguage);
        }
        if (singlePlayer) {
            Language.OF_SERVER.putAll(Language.OF_CLIENT);
        }
    }

    private static void read(Path pack, String language) throws IOException {
        for (Path namespace : list(pack.resolve("assets"))) {
            JsonObject models = json(namespace.resolve("maid_model.json"));
            for (JsonElement each :
                    models.has("model_list") ? models.getAsJsonArray("model_list") : List.<JsonElement>of()) {
                JsonObject model = each.getAsJsonObject();
                String id = model.get("model_id").getAsString();
                EntityMaid.MODELS.put(id, model.has("name") ? model.get("name").getAsString() : "{" + key(id) + "}");
            }
            for (String code : List.of("en_us", language)) {
                json(namespace.resolve("lang/" + code + ".json"))
                        .asMap()
                        .forEach((key, text) -> Language.OF_CLIENT.put(key, text.getAsString()));
            }
        }
    }

    private static Path writeOwn() throws IOException {
        Path pack = FOLDER.resolve("stand-in");
        Path assets = pack.resolve("assets").resolve(NAMESPACE);
        Files.createDirectories(assets.resolve("lang"));
        List<?> models = OWN.stream()
                .map(row -> Map.of("model_id", NAMESPACE + ":" + row[0]))
                .toList();
        Files.writeString(
                assets.resolve("maid_model.json"),
                new Gson().toJson(Map.of("pack_name", "Stand-in", "model_list", models)));
        for (int i = 0; i < LANGUAGES.size(); i++) {
            Map<String, String> names = new LinkedHashMap<>();
            for (String[] row : OWN) {
                names.put(key(NAMESPACE + ":" + row[0]), row[i + 1]);
            }
            Files.writeString(assets.resolve("lang/" + LANGUAGES.get(i) + ".json"), new Gson().toJson(names));
        }
        return pack;
    }

    private static String key(String modelId) {
        return "model." + modelId.replace(':', '.') + ".name";
    }

    private static JsonObject json(Path file) throws IOException {
        return Files.isRegularFile(file)
                ? JsonParser.parseString(Files.readString(file)).getAsJsonObject()
                : new JsonObject();
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            return files.sorted().toList();
        }
    }
}
