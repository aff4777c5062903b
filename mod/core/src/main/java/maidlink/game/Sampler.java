package maidlink.game;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongSupplier;
import maidlink.link.Exchange;
import maidlink.link.Update;
import maidlink.text.Faults;
import maidlink.wire.Catalog;
import maidlink.wire.Limits;

/**
 * Keeps one connection supplied with the maids' values, within a budget for each step. A step is a tick, or its
 * substitute while the game is paused. Only the game thread uses it.
 *
 * <p>Each category has a {@link Rotation} of all the maids, and a period from the {@link SamplingPlan}. A step serves
 * the rotations that are due, the most overdue first, until the budget is spent. {@link Intervals} then tells the
 * daemon how old the samples really get.
 */
final class Sampler<M> {
    static final int SCAN_EVERY_STEPS = 20;
    /** A new maid waits this long for all her values, and is then published with those that she has. */
    static final long PUBLISH_WITHIN_MS = 3000;

    private static final int SCAN_SPACING_STEPS = 2;
    private static final int FIRST_STEP = 1;

    private final Game<M> game;
    private final Exchange exchange;
    private final LongSupplier nanos;
    private final Reader<M> reader;
    private final List<Rotation<M>> rotations = new ArrayList<>();
    private final Intervals intervals;
    private final Map<UUID, Tracked<M>> maids = new HashMap<>();
    private final ArrayDeque<Tracked<M>> arriving = new ArrayDeque<>();

    private Catalog catalog;
    private boolean catalogSent;
    private boolean hasExample;
    private boolean ready;
    private boolean scanWanted = true;
    private long step;
    private long scannedAt;
    private long scanAllowedAt;
    private long scans;
    private int seenInScan;
    private long workDueAt;
    private long plannedAt;
    private int beat = 1;

    Sampler(Game<M> game, Exchange exchange, LongSupplier nanos, Faults faults) {
        this.game = game;
        this.exchange = exchange;
        this.nanos = nanos;
        Content<M> all = game.content(null);
        List<String> ids =
                all.catalog().categories().stream().map(Catalog.Category::id).toList();
        for (String id : exchange.skipCategories()) {
            if (!ids.contains(id)) {
                faults.report(
                        "Skipping the category " + id, new IllegalArgumentException("skip_categories can name " + ids));
            }
        }
        Content<M> content = all.without(exchange.skipCategories());
        catalog = content.catalog();
        reader = new Reader<>(game, content, faults);
        for (Catalog.Category category : catalog.categories()) {
            rotations.add(new Rotation<>(rotations.size(), category.prompt(), category.freshEnoughMs()));
        }
        rotations.add(new Rotation<>(rotations.size(), false, 0)); // For names and owners.
        int[] least = catalog.categories().stream()
                .mapToInt(Catalog.Category::freshEnoughMs)
                .toArray();
        intervals = new Intervals(least, nanos.getAsLong() / 1_000_000);
    }

    /** Says that a maid may have come or gone, so that the next scan is soon. */
    void expectChange() {
        scanWanted = true;
    }

    /** Whether the next step will read maids. */
    boolean isDue() {
        return step + 1 >= workDueAt;
    }

    /** The living maid with this UUID, or null. */
    M find(UUID id) {
        if (scanWanted) {
            scan(nanos.getAsLong() + exchange.budgetNanos());
        }
        Tracked<M> maid = maids.get(id);
        return maid != null && game.isAlive(maid.maid) ? maid.maid : null;
    }

    /** Reads a maid whole and out of turn, and hands that over in front of the answer to her command. */
    void answer(UUID id, Update.Answer answer) {
        Tracked<M> maid = maids.get(id);
        if (maid != null && game.isAlive(maid.maid)) {
            reader.readWhole(maid, step);
            reader.announce(maid);
        } else if (maid != null) {
            scan(nanos.getAsLong() + exchange.budgetNanos()); // The command itself took her away.
        }
        reader.add(answer);
        reader.handOver(exchange, true);
    }

    /** {@code began} is when the game thread entered the mod, since all that it did there counts. */
    void step(long began, double tickMs) {
        step++;
        boolean scanDue = (scanWanted || step - scannedAt >= SCAN_EVERY_STEPS) && step >= scanAllowedAt;
        if (step < workDueAt && !scanDue && catalogSent || !exchange.hasRoom()) {
            return;
        }
        long deadline = began + exchange.budgetNanos();
        long nowMs = began / 1_000_000;
        if (scanDue) {
            scan(deadline);
        }
        if (step >= plannedAt) {
            plan(nowMs, tickMs);
        }
        if (!catalogSent) {
            declare(nowMs, tickMs); // The first catalog must come before the first sample.
        }
        sample(nowMs, deadline);
        announceArrivals(tickMs);
        declare(nowMs, tickMs);
        reader.handOver(exchange, false);
    }

    /** Events tell of arrivals and departures too early or not at all, so only a scan decides who is here. */
    private void scan(long deadline) {
        long began = nanos.getAsLong();
        scanWanted = false;
        scannedAt = step - Math.floorMod(step - FIRST_STEP, beat); // So that the next falls on a beat.
        scans++;
        seenInScan = 0;
        game.forEachMaid(this::see);
        if (seenInScan != maids.size()) {
            dropUnseen(deadline);
        }
        // On a server with very many entities, scans are kept to about a tenth of the budget.
        long spacing = 10 * (nanos.getAsLong() - began) / exchange.budgetNanos();
        scanAllowedAt = step + Math.max(SCAN_SPACING_STEPS, Math.min(spacing, SCAN_EVERY_STEPS));
        if (!hasExample && !maids.isEmpty() || game.contentChanged()) {
            readCatalog();
        }
    }

    private void see(M found) {
        UUID id = game.id(found);
        Tracked<M> maid = maids.get(id);
        if (maid == null) {
            if (maids.size() >= Limits.MAIDS) {
                return;
            }
            maid = new Tracked<>(id, step, rotations.size());
            maids.put(id, maid);
            arriving.add(maid);
            for (Rotation<M> rotation : rotations) {
                rotation.add(maid);
            }
            workDueAt = plannedAt = step;
        }
        if (maid.seenAt != scans) {
            maid.seenAt = scans;
            seenInScan++;
        }
        if (maid.maid != found) { // An unneeded store would make the garbage collector look at her again.
            maid.maid = found;
        }
    }

    private void dropUnseen(long deadline) {
        for (Iterator<Tracked<M>> all = maids.values().iterator(); all.hasNext(); ) {
            Tracked<M> maid = all.next();
            if (maid.seenAt != scans) {
                all.remove();
                maid.gone = true;
                String why = game.whyGone(maid.maid);
                if (nanos.getAsLong() - deadline < 0) {
                    readLast(maid, why);
                }
                reader.add(new Update.Left(maid.id, why));
            }
        }
        arriving.removeIf(maid -> maid.gone);
        rotations.forEach(Rotation::dropGone);
    }

    /** The dead would else keep the health that they had before the blow. Of one who vanished, all is worth knowing. */
    private void readLast(Tracked<M> maid, String why) {
        for (int category = 0; category < catalog.categories().size(); category++) {
            if (why.equals("removed") || why.equals("died") && rotations.get(category).prompt) {
                reader.read(maid, category, step);
            }
        }
    }

    private void readCatalog() {
        // An add-on's getter may fail for a maid with no owner, and take its category's labels with it.
        M example = maids.values().stream()
                .filter(maid -> maid.who == null || maid.who.owner() != null)
                .findFirst()
                .or(() -> maids.values().stream().findFirst())
                .map(maid -> maid.maid)
                .orElse(null);
        hasExample = example != null;
        Catalog fresh = game.content(example).without(exchange.skipCategories()).catalog();
        if (!keys(fresh).equals(keys(catalog))) {
            throw new IllegalStateException("the game's contexts have changed, so the link starts again");
        }
        catalogSent &= fresh.equals(catalog);
        catalog = fresh;
    }

    private static List<List<String>> keys(Catalog catalog) {
        return catalog.categories().stream()
                .map(category ->
                        category.items().stream().map(Catalog.Item::key).toList())
                .toList();
    }

    private void plan(long nowMs, double tickMs) {
        plannedAt = step + SCAN_EVERY_STEPS;
        List<SamplingPlan.Demand> demands = new ArrayList<>();
        for (Rotation<M> rotation : rotations) {
            demands.add(new SamplingPlan.Demand(rotation.everyMs, rotation.costNanos, maids.size()));
        }
        int[] periods = SamplingPlan.periods(demands, exchange.budgetNanos(), tickMs);
        boolean onBeats = SamplingPlan.fitsBeats(demands, periods, exchange.budgetNanos());
        beat = SamplingPlan.usualPeriod(SamplingPlan.PROMPT_EVERY_MS, tickMs);
        for (Rotation<M> rotation : rotations) {
            rotation.period = periods[rotation.index];
            rotation.usualPeriod = SamplingPlan.usualPeriod(rotation.everyMs, tickMs);
            // Each category has the next beat, so that no tick gets all of them.
            boolean onBeat = onBeats && rotation.period == rotation.usualPeriod;
            rotation.beatAt = onBeat ? FIRST_STEP + (long) rotation.index * beat : Rotation.NEVER;
            rotation.restIfFresh(nowMs);
        }
    }

    private void sample(long nowMs, long deadline) {
        long now = nanos.getAsLong();
        boolean first = true;
        for (Rotation<M> rotation = mostOverdue(); rotation != null; rotation = mostOverdue()) {
            do {
                // The first read of a step is always made, or a category dearer than the budget would never be read.
                if (!first && deadline - now < rotation.costNanos) {
                    plannedAt = Math.min(plannedAt, step + 4);
                    return;
                }
                first = false;
                Tracked<M> maid = rotation.next(step, nowMs);
                if (game.isAlive(maid.maid)) {
                    reader.read(maid, rotation.index, step);
                } else {
                    scanWanted = true;
                }
                long before = now;
                now = nanos.getAsLong();
                rotation.noteCost(now - before);
            } while (rotation.dueAt() <= step);
        }
    }

    /** Lateness counts in proportion to the period, so a tick's delay of a prompt category weighs more. */
    private Rotation<M> mostOverdue() {
        Rotation<M> chosen = null;
        double worst = 0;
        workDueAt = Rotation.NEVER;
        for (Rotation<M> rotation : rotations) {
            long dueAt = rotation.dueAt();
            workDueAt = Math.min(workDueAt, dueAt);
            double lateness = (double) (step + 1 - dueAt) / rotation.period;
            if (lateness > worst) {
                worst = lateness;
                chosen = rotation;
            }
        }
        return chosen;
    }

    private void announceArrivals(double tickMs) {
        while (!arriving.isEmpty()) {
            Tracked<M> maid = arriving.peek();
            boolean waited = (step - maid.arrivedStep) * tickMs >= PUBLISH_WITHIN_MS;
            if (maid.who == null || maid.unread > 0 && !waited) {
                break;
            }
            reader.announce(arriving.remove());
        }
        if (!ready && (arriving.isEmpty() || arriving.peek().arrivedStep > FIRST_STEP)) {
            ready = true;
            reader.add(new Update.Ready());
        }
    }

    private void declare(long nowMs, double tickMs) {
        for (int i = 0; i < rotations.size() - 1; i++) {
            intervals.observe(i, rotations.get(i).oldestMs(step, nowMs, tickMs));
        }
        boolean changed = intervals.review(nowMs);
        if (!catalogSent) {
            catalogSent = true;
            reader.add(new Update.NewCatalog(catalog, intervals.declared()));
        } else if (changed) {
            reader.add(new Update.Intervals(intervals.declared()));
        }
    }
}
