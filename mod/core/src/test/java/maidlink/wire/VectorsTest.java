package maidlink.wire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.fail;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.ToNumberPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The frames in tests/vectors, which the daemon's tests read too. */
class VectorsTest {
    private static final UUID REIMU = UUID.fromString("0b5a0f0e-6f0c-4c58-9d57-3f6f3a3c1a01");
    private static final UUID OTHER = UUID.fromString("6c1d2f40-55a3-4b0e-8f11-0a9e7d4c2b02");
    private static final UUID STEVE = UUID.fromString("00000000-0000-4000-8000-000000000001");
    private static final Identity WHO = new Identity("博丽灵梦", STEVE, "Steve");
    private static final Identity REVIVED = new Identity("博丽灵梦", STEVE, "Steve", List.of(), List.of(OTHER));
    private static final Identity REVIVED_TWICE = new Identity(
            "博丽灵梦",
            STEVE,
            "Steve",
            List.of("博麗靈夢", "Reimu Hakurei"),
            List.of(OTHER, UUID.fromString("9e1f3c52-7d0b-4a61-b3c4-5a8e2f6d7c03")));

    private static Stream<Map<?, ?>> vectors(String name) throws IOException {
        Gson gson = new GsonBuilder()
                .setObjectToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE)
                .create();
        List<?> all = gson.fromJson(Files.readString(Path.of("../../tests/vectors", name + ".json")), List.class);
        assertFalse(all.isEmpty());
        return all.stream().map(vector -> (Map<?, ?>) vector);
    }

    private static byte[] bytes(Map<?, ?> vector) {
        return HexFormat.of().parseHex((String) vector.get("hex"));
    }

    private static Map<String, Object> event(long n, String kind, Identity who, Object... data) {
        return Frames.event(new MaidEvent(n, 4000, kind, REIMU, who, Frames.map(data)));
    }

    private static Map<String, Object> built(String name) {
        Catalog catalog = new Catalog(
                List.of(new Catalog.Category(
                        "status", "Her health", true, List.of(new Catalog.Item("healthy", "Self health")))),
                List.of(
                        new Catalog.Task("touhou_little_maid:idle", null),
                        new Catalog.Task("touhou_little_maid:farm", "种地 🌾")),
                List.of(new Catalog.Tool("serve", "Serve tea", Map.of("maximum", 8L))));
        Map<String, Object> untamed = Frames.maid(new Identity("露米娅", null, null), Map.of());
        return switch (name) {
            case "hello" -> {
                Map<String, Object> hello = built("hello with revivals");
                hello.put("features", List.of("events", "speech"));
                yield hello;
            }
            case "hello with revivals" -> Frames.hello("examplemod 1.0", "r1", null);
            case "delta that adds a revived maid" ->
                Frames.delta(
                        2, 101, Map.of(REIMU.toString(), Frames.maid(REVIVED_TWICE, Map.of())), Map.of(), Map.of());
            case "death of a revived maid" -> event(1, "died", REVIVED_TWICE, "cause", "lava");
            case "catalog" -> Frames.catalog(catalog, new int[] {250});
            case "snapshot" ->
                Frames.snapshot(
                        1,
                        100,
                        Map.of(REIMU.toString(), Frames.maid(REVIVED, Map.of("healthy", "20.0 (max 20.0)"))),
                        true);
            case "delta that adds an untamed maid" ->
                Frames.delta(2, 70_000, Map.of(OTHER.toString(), untamed), Map.of(), Map.of());
            case "delta that drops a value and removes" ->
                Frames.delta(
                        3,
                        1L << 32,
                        Map.of(),
                        Map.of(REIMU.toString(), Collections.singletonMap("healthy", null)),
                        Map.of(OTHER.toString(), "died"));
            case "pair", "pair, confirmed" -> Frames.pair(STEVE, "Steve", "042917", !name.equals("pair"));
            case "unpair" -> Frames.unpair(STEVE);
            case "heartbeat" -> Frames.heartbeat(3, 121);
            case "result" -> Frames.result("7", Outcome.OK);
            case "result with text" -> Frames.result("8", Outcome.rejected("That maid is not loaded"));
            case "hurt" ->
                event(1, name, new Identity("博丽灵梦", null, null), "health", 6.5, "max_health", 20.0, "by", "Zombie");
            case "died" ->
                event(
                        2,
                        name,
                        WHO,
                        "cause",
                        "博丽灵梦 drowned",
                        "by",
                        null,
                        "position",
                        List.of(-136, 36, 48),
                        "dimension",
                        "minecraft:overworld");
            case "chat" ->
                event(
                        3,
                        name,
                        WHO,
                        "player",
                        STEVE.toString(),
                        "player_name",
                        "Steve",
                        "text",
                        "去种地吧",
                        "language",
                        "zh_cn");
            case "backpack_full" -> event(4, name, WHO);
            case "tool_broke" -> event(5, name, WHO, "item", "minecraft:bow", "item_name", "Bow");
            case "gathered" -> event(6, name, WHO, "items", Map.of("minecraft:wheat", 300));
            default -> fail("no frame is built for the vector " + name);
        };
    }

    @Test
    void theModWritesTheseBytes() throws IOException {
        Stream.concat(vectors("from-mod"), vectors("revivals-from-mod"))
                .forEach(vector -> assertEquals(
                        vector.get("hex"),
                        HexFormat.of().formatHex(Frames.encode(built((String) vector.get("name")), 5000)),
                        vector.get("name").toString()));
    }

    @Test
    void theModReadsWhatTheDaemonWrites() throws IOException, BadFrame {
        for (Map<?, ?> vector : vectors("from-daemon").toList()) {
            Map<?, ?> frame = (Map<?, ?>) vector.get("frame");
            FromDaemon read = FromDaemon.decode(bytes(vector));
            switch ((String) frame.get("type")) {
                case "resync" -> assertEquals(new FromDaemon.Resync(), read);
                case "ack" -> assertEquals(new FromDaemon.Ack((Long) frame.get("n"), (String) frame.get("run")), read);
                case "command" -> {
                    FromDaemon.Command got = (FromDaemon.Command) read;
                    assertEquals(
                            frame,
                            Map.of(
                                    "type",
                                    "command",
                                    "id",
                                    got.id(),
                                    "maid",
                                    got.maid(),
                                    "tool",
                                    got.tool(),
                                    "args",
                                    got.args(),
                                    "deadline",
                                    got.deadline()));
                }
                case "pairing" -> {
                    FromDaemon.PairingAnswer got = (FromDaemon.PairingAnswer) read;
                    assertEquals(
                            Stream.of("player", "outcome", "code", "account", "nickname")
                                    .map(name -> Objects.toString(frame.get(name), ""))
                                    .toList(),
                            List.of(got.player(), got.outcome(), got.code(), got.account(), got.nickname()));
                }
                default -> assertEquals(new FromDaemon.Other(), read);
            }
        }
    }

    @Test
    void theModRefusesThese() throws IOException {
        vectors("refused-from-daemon")
                .forEach(vector -> assertThrows(
                        BadFrame.class,
                        () -> FromDaemon.decode(bytes(vector)),
                        vector.get("name").toString()));
    }
}
