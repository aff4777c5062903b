package maidlink.game;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import maidlink.game.Naming.Name;
import maidlink.text.RecordingLog;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NamingTest {
    private static final String FOX = "model.mine.fox.name";

    @TempDir
    Path game;

    private Naming naming;

    @BeforeEach
    void readAPack() throws IOException {
        Path lang = Files.createDirectories(game.resolve("tlm_custom_pack/mine/assets/mine/lang"));
        Files.writeString(lang.resolveSibling("maid_model.json"), "{\"model_list\": [{\"model_id\": \"mine:fox\"}]}");
        Files.writeString(lang.resolve("zh_cn.json"), "{\"" + FOX + "\": \"$1 狐狸\"}");
        Files.writeString(lang.resolve("en_us.json"), "{\"" + FOX + "\": \"Fox\"}");
        naming = Naming.start(game, game.resolve("maidlink.properties"), new RecordingLog());
        naming.refresh();
    }

    @Test
    void aModelsKeyHasTheConfigsLanguageWhateverTheServerMakesOfIt() throws IOException {
        assertEquals(new Name("$1 狐狸", List.of("$1 狐狸", "Fox")), naming.ofKey(FOX, "キツネ"));
        Files.writeString(game.resolve("maidlink.properties"), "language = en_us");
        naming.refresh();
        assertEquals("Fox", naming.ofKey(FOX, FOX).shown());
    }

    @Test
    void anAddOnsKeyIsWhatTheServerMakesOfItOrElseWords() {
        assertEquals(new Name("Head Maid", List.of()), naming.ofKey("addon.rank.first", "Head Maid"));
        assertEquals(new Name("Night Cook", List.of()), naming.ofKey("addon.night_cook", "addon.night_cook"));
    }

    @Test
    void onlyKeysChangeInAMessage() {
        assertEquals(
                "fell 3.5 blocks whilst escaping $1 狐狸. See example.com",
                naming.inMessage("fell 3.5 blocks whilst escaping " + FOX + ". See example.com"));
    }
}
