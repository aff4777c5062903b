package maidlink.game;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import maidlink.game.Content.Builder.Source;
import maidlink.text.Faults;
import maidlink.text.RecordingLog;
import maidlink.wire.Catalog;
import maidlink.wire.Frames;
import maidlink.wire.Limits;
import org.junit.jupiter.api.Test;

class ContentTest {
    private final RecordingLog log = new RecordingLog();
    private final Content.Builder<String> builder = new Content.Builder<>(new Faults(log));

    private static Source<String> source(String key) {
        return new Source<>(key, null, maid -> key);
    }

    @Test
    void aNameThatIsMissingOrTakenCostsOnlyItsEntry() {
        builder.category("a", null, true, List.of(source("x"), source(null), source("y")));
        builder.category("a", "again", true, List.of(source("w")));
        builder.category("b", "B", false, List.of(source("x"), source("z".repeat(257)), source("a")));
        builder.task("", "nameless");
        builder.task("a", " ");
        builder.task("b", "s".repeat(5000));
        Content<String> content = builder.build();
        assertEquals(
                List.of(
                        new Catalog.Category(
                                "a", "", true, List.of(new Catalog.Item("x", ""), new Catalog.Item("y", ""))),
                        new Catalog.Category("b", "B", false, List.of(new Catalog.Item("a", "")))),
                content.catalog().categories());
        assertEquals("a", content.getters().get(1).get(0).apply(""));
        assertEquals(
                List.of(new Catalog.Task("a", null), new Catalog.Task("b", "s".repeat(2000))),
                content.catalog().tasks());
        assertEquals(5, log.lines.size());
    }

    @Test
    void theCatalogStaysWithinTheLimits() {
        for (int i = 0; i < 1100; i++) {
            builder.category("c" + i, "", false, List.of(source("k" + i), source("l" + i)));
            builder.task("t" + i, null);
            builder.tool("u" + i, "", Map.of());
        }
        Catalog catalog = builder.build().catalog();
        assertEquals(
                Limits.ITEMS,
                catalog.categories().stream()
                        .mapToInt(category -> category.items().size())
                        .sum());
        assertEquals(
                List.of(Limits.TASKS, Limits.TOOLS),
                List.of(catalog.tasks().size(), catalog.tools().size()));
    }

    @Test
    void aSchemaKeepsItsNestedMaps() {
        builder.tool("tea", "", Map.of("properties", Map.of("cups", Map.of("maximum", 8.0))));
        assertEquals(
                Map.of("properties", Map.of("cups", Map.of("maximum", 8L))),
                builder.build().catalog().tools().get(0).parameters());
    }

    @Test
    void theCatalogFitsAMessage() {
        String text = "🍵".repeat(2000);
        for (int i = 0; i < 600; i++) {
            builder.category("c" + i, text, false, List.of(new Source<>("k" + i, text, maid -> "")));
            builder.task("t" + i, text);
            builder.tool("u" + i, text, Map.of("description", text.repeat(10)));
        }
        int size = Frames.encode(Frames.catalog(builder.build().catalog(), new int[600]), 0).length;
        assertTrue(size > Limits.MESSAGE_BYTES / 2 && size < Limits.MESSAGE_BYTES);
    }

    @Test
    void aSchemaMustBeJson() {
        builder.tool("tea", "", Map.of("a", Arrays.asList(3.0, 0.5, null, true)));
        assertEquals(
                Map.of("a", Arrays.asList(3L, 0.5, null, true)),
                builder.build().catalog().tools().get(0).parameters());
        Object deep = 1;
        for (int i = 1; i < Limits.DEPTH; i++) {
            deep = i % 2 == 0 ? List.of(deep) : Map.of("a", deep);
        }
        builder.tool("deep", "", Map.of("a", deep));
        for (Object bad : List.of(List.of(deep), Double.NaN, new Object(), Collections.nCopies(20_001, 1))) {
            assertThrows(IllegalArgumentException.class, () -> builder.tool("bad", "", Map.of("a", bad)));
        }
    }
}
