package maidlink.game;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import maidlink.text.Faults;

/**
 * A getter whose value follows from one fact about a maid, such as her dimension, so that one call serves every maid for
 * whom that fact is equal. A shared value is the one that a call would give, and so makes no sample older.
 *
 * <p>Another mod or a newer game may change what the getter depends on. So a shared value is now and then compared with
 * the getter's own, and the first difference ends the sharing. Only the game thread uses this.
 */
public final class SharedGetter<M> implements Function<M, String> {
    /** A prime, so that the checks do not keep falling on the same few maids. */
    static final int CHECK_EVERY = 101;

    /** After a check, none is made for so many steps that read, which is about two seconds. */
    static final int STEPS_BETWEEN_CHECKS = 10;

    static final int MOST_VALUES = 4096;

    private final String key;
    private final Function<M, String> getter;
    private final Function<M, ?> fact;
    private final boolean lasting;
    private final Faults faults;
    private final Map<Object, String> values = new HashMap<>();
    /** The last answer. The next maid mostly has the same fact, and the map is then left alone. */
    private Object lastFact;

    private String lastValue;
    private int sinceCheck;
    private int stepsToWait;
    private boolean disproved;

    private SharedGetter(String key, Function<M, String> getter, Function<M, ?> fact, boolean lasting, Faults faults) {
        this.key = key;
        this.getter = getter;
        this.fact = fact;
        this.lasting = lasting;
        this.faults = faults;
    }

    /** For a value that describes {@code subject}, which changes from one tick to the next. */
    public static <M> Function<M, String> about(
            Function<M, ?> subject, String key, Function<M, String> getter, Faults faults) {
        return new SharedGetter<>(key, getter, subject, false, faults);
    }

    /** For a value that only puts {@code numbers} into words, and so is the same whenever they are. */
    public static <M> Function<M, String> wording(
            Function<M, ?> numbers, String key, Function<M, String> getter, Faults faults) {
        return new SharedGetter<>(key, getter, numbers, true, faults);
    }

    @Override
    public String apply(M maid) {
        if (disproved) {
            return getter.apply(maid);
        }
        Object hers = fact.apply(maid);
        if (lastValue == null || !Objects.equals(hers, lastFact)) {
            lastFact = hers;
            lastValue = values.get(hers);
        }
        String shared = lastValue;
        if (shared != null && (stepsToWait > 0 || ++sinceCheck < CHECK_EVERY)) {
            return shared;
        }
        String value = getter.apply(maid);
        if (shared == null) {
            if (values.size() >= MOST_VALUES) {
                values.clear();
            }
            values.put(hers, value);
        } else if (shared.equals(value)) {
            sinceCheck = 0;
            stepsToWait = STEPS_BETWEEN_CHECKS;
        } else {
            disproved = true;
            values.clear();
            faults.report(
                    "Sharing " + key + " among maids (it is read for each instead)",
                    new IllegalStateException("it depends on more than it does in Touhou Little Maid 1.5.3"));
        }
        return value;
    }

    /** Says that the game may have changed since the last call. */
    void expire() {
        stepsToWait = Math.max(0, stepsToWait - 1);
        if (!lasting) {
            values.clear();
            lastFact = lastValue = null;
        }
    }
}
