package maidlink.host;

import com.google.gson.Gson;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Map;

/** Measures the game thread's CPU time in each tick's event. Unlike the clock, that leaves out any wait for a core. */
final class Benchmark implements Runnable {
    private final Host host;
    private final Runnable endOfTick;
    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final long callsBefore = calls();
    private final long[] nanos;
    private int tick;

    private Benchmark(Host host, int ticks) {
        this.host = host;
        endOfTick = host.endOfTick;
        nanos = new long[ticks];
    }

    /** Prints a line of JSON that starts with "measured" after this many ticks. */
    static void start(Host host, int ticks) {
        host.endOfTick = new Benchmark(host, ticks);
    }

    @Override
    public void run() {
        threads.getCurrentThreadCpuTime(); // The first reading after a sleep is slower than the rest.
        long first = threads.getCurrentThreadCpuTime();
        long before = threads.getCurrentThreadCpuTime();
        endOfTick.run();
        // Reading the CPU time takes some itself, which is taken off.
        nanos[tick++] = threads.getCurrentThreadCpuTime() - before - (before - first);
        if (tick == nanos.length) {
            host.endOfTick = endOfTick;
            System.out.println("measured " + new Gson().toJson(Map.of("nanos", nanos, "calls", calls() - callsBefore)));
        }
    }

    private static long calls() {
        return Contexts.ITEMS.values().stream().mapToLong(item -> item.calls).sum();
    }
}
