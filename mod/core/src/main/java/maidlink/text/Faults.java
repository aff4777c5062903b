package maidlink.text;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;

/** Keeps errors away from the game, and logs only the first of each source. Any thread may use it. */
public final class Faults {
    static final int MOST_SOURCES = 2000;

    private final Log log;
    private final Set<String> told = new HashSet<>();

    public Faults(Log log) {
        this.log = log;
    }

    public synchronized void report(String source, Throwable error) {
        if (told.size() < MOST_SOURCES && told.add(source)) {
            log.warn(Text.plain(source) + " failed. The game goes on, and this is logged only once.", error);
        }
    }

    public void guard(String source, Runnable work) {
        try {
            work.run();
        } catch (Throwable error) { // Add-ons also throw LinkageError, AssertionError and StackOverflowError.
            report(source, error);
        }
    }

    /** Gives what {@code work} gives, or {@code otherwise} if that fails or is null. */
    public <T> T orElse(String source, Supplier<T> work, T otherwise) {
        try {
            T value = work.get();
            return value == null ? otherwise : value;
        } catch (Throwable error) {
            report(source, error);
            return otherwise;
        }
    }
}
