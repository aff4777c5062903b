package maidlink.game;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.Function;
import maidlink.link.Exchange;
import maidlink.link.Update;
import maidlink.text.Faults;
import maidlink.wire.Catalog;
import maidlink.wire.Identity;

/** Calls the getters of a maid, and collects what they give for the link thread. It compares nothing. */
final class Reader<M> {
    /** Half a minute of ticks. */
    static final int RETRY_AFTER_STEPS = 600;

    private static final Identity NAMELESS = new Identity("Maid", null, null);

    private final Game<M> game;
    private final Faults faults;
    private final List<Catalog.Category> categories;
    private final List<List<Function<M, String>>> getters;
    private final List<SharedGetter<M>> shared = new ArrayList<>();
    private List<Update> batch = new ArrayList<>();
    private long sharedInStep;

    Reader(Game<M> game, Content<M> content, Faults faults) {
        this.game = game;
        this.faults = faults;
        categories = content.catalog().categories();
        getters = content.getters().stream()
                .<List<Function<M, String>>>map(ArrayList::new)
                .toList();
        getters.stream().flatMap(List::stream).forEach(getter -> {
            if (getter instanceof SharedGetter<M> each) {
                shared.add(each);
            }
        });
    }

    /** Reads one category. The number after the last category stands for her identity. */
    void read(Tracked<M> maid, int category, long step) {
        if (category == getters.size()) {
            identify(maid);
            return;
        }
        if (step != sharedInStep) {
            sharedInStep = step;
            shared.forEach(SharedGetter::expire);
        }
        List<Function<M, String>> items = getters.get(category);
        String[] values = new String[items.size()];
        for (int i = 0; i < values.length; i++) {
            if (maid.retryAt != null && maid.retryAt.getOrDefault(key(category, i), 0L) > step) {
                continue;
            }
            try {
                values[i] = items.get(i).apply(maid.maid);
            } catch (Throwable error) {
                // The wait is hers alone: a getter that fails for an untamed maid still serves the others.
                if (maid.retryAt == null) {
                    maid.retryAt = new HashMap<>();
                }
                maid.retryAt.put(key(category, i), step + RETRY_AFTER_STEPS);
                faults.report("The getter of " + key(category, i), error);
            }
        }
        batch.add(new Update.Sample(maid.id, category, values));
    }

    void readWhole(Tracked<M> maid, long step) {
        shared.forEach(SharedGetter::expire); // Her command may have changed what was read earlier in this step.
        for (int category = 0; category <= getters.size(); category++) {
            read(maid, category, step);
        }
    }

    /** From now on the daemon is told of her. */
    void announce(Tracked<M> maid) {
        if (!maid.announced) {
            maid.announced = true;
            batch.add(new Update.Identified(maid.id, maid.who));
        }
    }

    void add(Update update) {
        batch.add(update);
    }

    void handOver(Exchange exchange, boolean urgent) {
        if (!batch.isEmpty()) {
            List<Update> full = batch;
            batch = new ArrayList<>(full.size());
            exchange.publish(full, urgent);
        }
    }

    private void identify(Tracked<M> maid) {
        try {
            maid.who = game.identity(maid.maid);
        } catch (Throwable error) {
            faults.report("Reading a maid's name", error);
            maid.who = maid.who == null ? NAMELESS : maid.who;
        }
        if (maid.announced) {
            batch.add(new Update.Identified(maid.id, maid.who));
        }
    }

    private String key(int category, int item) {
        return categories.get(category).items().get(item).key();
    }
}
