package maidlink.game;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import maidlink.text.Faults;
import maidlink.wire.Identity;
import maidlink.wire.Outcome;

/** A game with a clock that only its getters and the test move. */
public final class FakeGame implements Game<FakeGame.Maid> {
    static final List<String> KEYS = List.of("status", "bag", "nearby");

    public static final class Maid {
        final UUID id;
        final Map<String, String> values = new HashMap<>(Map.of("status", "0", "bag", "0", "nearby", "0"));
        String name = "灵梦";
        UUID owner = new UUID(9, 9);
        String gone;

        Maid(UUID id) {
            this.id = id;
        }
    }

    final List<Maid> maids = new ArrayList<>();
    final List<String> tasks = new ArrayList<>(List.of("idle"));
    final List<String> done = new ArrayList<>();
    final List<Maid> examples = new ArrayList<>();
    final Map<String, Long> costs = new HashMap<>();
    final Map<String, Integer> calls = new HashMap<>();
    final Map<String, Integer> freshEnoughMs = new HashMap<>();
    /** What the glue would put around a key's getter. */
    final Map<String, UnaryOperator<Function<Maid, String>>> sharing = new HashMap<>();

    final Faults faults;
    List<String> keys = KEYS;
    long nanos = -7_000_000_000L; // The real clock may be negative too.
    int scans;
    boolean changed;
    /** What the tool "slow" gives when it is polled. */
    Supplier<Outcome> slow = () -> null;

    private int made;

    public FakeGame(Faults faults) {
        this.faults = faults;
    }

    public Maid add() {
        maids.add(new Maid(new UUID(0, ++made)));
        return maids.get(maids.size() - 1);
    }

    @Override
    public void forEachMaid(Consumer<Maid> visit) {
        scans++;
        spend("scan");
        maids.stream().filter(this::isAlive).forEach(visit);
    }

    @Override
    public UUID id(Maid maid) {
        return maid.id;
    }

    @Override
    public boolean isAlive(Maid maid) {
        return maid.gone == null;
    }

    @Override
    public String whyGone(Maid maid) {
        return Objects.requireNonNullElse(maid.gone, "unloaded");
    }

    @Override
    public Identity identity(Maid maid) {
        spend("identity");
        return new Identity(Objects.requireNonNull(maid.name), maid.owner, "Steve");
    }

    @Override
    public Content<Maid> content(Maid example) {
        changed = false;
        examples.add(example);
        Content.Builder<Maid> content = new Content.Builder<>(faults);
        for (String key : keys) {
            Function<Maid, String> getter = sharing.getOrDefault(key, own -> own)
                    .apply(maid -> {
                        calls.merge(key, 1, Integer::sum);
                        spend(key);
                        return Objects.requireNonNull(maid.values.get(key));
                    });
            content.category(
                    key,
                    "",
                    key.equals("status"),
                    List.of(new Content.Builder.Source<>(key, key, getter)),
                    freshEnoughMs.getOrDefault(key, 0));
        }
        tasks.forEach(task -> content.task(task, null));
        if (example != null) {
            content.tool("set", "", Map.of());
        }
        return content.build();
    }

    @Override
    public boolean contentChanged() {
        return changed;
    }

    @Override
    public Progress perform(Maid maid, String tool, Map<String, Object> args) {
        done.add(tool);
        spend("command");
        args.forEach((key, value) -> maid.values.put(key, (String) value));
        maid.gone = tool.equals("store") ? "stored" : null;
        return tool.equals("slow") ? () -> slow.get() : Progress.done(Outcome.OK);
    }

    @Override
    public Outcome say(Maid maid, String text) {
        done.add("said " + text);
        return Outcome.OK;
    }

    private void spend(String what) {
        nanos += costs.getOrDefault(what, 1000L);
    }
}
