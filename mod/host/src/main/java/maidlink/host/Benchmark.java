package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.google.gson.Gson;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import net.minecraft.server.level.ServerLevel;
import net.minecraft.world.entity.Entity;
import net.neoforged.neoforge.common.UsernameCache;

/**
 * Measures what the mod costs the game thread, beside a floor that calls the same getters as often and drops the values.
 *
 * <p>Each tick of the mod is followed by a tick of the floor, which repeats its calls. Both come after the same sleep and
 * the same step of the world, so their caches are equally cold. The mod thus sees a tick every 50 ms, as in a game.
 */
final class Benchmark implements Runnable {
    /** The mod looks for maids, and reads their names, about once in this many ticks. */
    private static final int TICKS_A_SECOND = 20;

    private final Host host;
    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final List<List<Contexts.Item>> categories;
    private final long[] callsBefore;
    private final int[] cursors;
    private final long[][] cpu;
    private final long[][] wall;
    private final long normalTickNanos;
    private long calls;
    private int turn;
    /** Keeps the compiler from dropping the floor's work along with its values. */
    Object dropped;

    private Benchmark(Host host, int ticks) {
        this.host = host;
        categories = List.copyOf(Contexts.ITEMS.values().stream()
                .collect(Collectors.groupingBy(item -> item.category, LinkedHashMap::new, Collectors.toList()))
                .values());
        callsBefore = new long[categories.size()];
        cursors = new int[categories.size()];
        cpu = new long[3][ticks];
        wall = new long[3][ticks];
        normalTickNanos = host.tickNanos;
    }

    /** Prints a line of JSON that starts with "measured" after this many ticks. */
    static void start(Host host, int ticks) {
        host.endOfTick = new Benchmark(host, ticks);
        host.tickNanos /= 2;
    }

    @Override
    public void run() {
        int tick = turn / 2;
        if (turn++ % 2 == 0) {
            for (int i = 0; i < callsBefore.length; i++) {
                callsBefore[i] = categories.get(i).get(0).calls;
            }
            measure(0, tick, Flavour::postTick);
            return;
        }
        measure(1, tick, () -> floor(tick));
        measure(2, tick, () -> {});
        if (tick + 1 == cpu[0].length) {
            host.endOfTick = Flavour::postTick;
            host.tickNanos = normalTickNanos;
            Map<String, Object> figures = Map.of(
                    "mod_cpu", cpu[0], "floor_cpu", cpu[1], "empty_cpu", cpu[2], "mod_wall", wall[0], "calls", calls);
            System.out.println("measured " + new Gson().toJson(figures));
        }
    }

    private void measure(int subject, int tick, Runnable work) {
        long cpuBefore = threads.getCurrentThreadCpuTime();
        long wallBefore = System.nanoTime();
        work.run();
        wall[subject][tick] = System.nanoTime() - wallBefore;
        cpu[subject][tick] = threads.getCurrentThreadCpuTime() - cpuBefore;
    }

    private void floor(int tick) {
        List<EntityMaid> maids = host.world.maids;
        for (int i = 0; i < callsBefore.length; i++) {
            List<Contexts.Item> items = categories.get(i);
            for (long left = items.get(0).calls - callsBefore[i]; left > 0; left--) {
                EntityMaid maid = maids.get(cursors[i]++ % maids.size());
                for (Contexts.Item item : items) {
                    dropped = item.getValue(maid);
                }
                calls += items.size();
            }
        }
        if (tick % TICKS_A_SECOND == 0) {
            for (ServerLevel level : host.world.server.getAllLevels()) {
                for (Entity entity : level.getAllEntities()) {
                    if (entity instanceof EntityMaid maid && maid.isAlive()) {
                        dropped = maid.getUUID();
                        dropped = maid.getName().getString();
                        dropped = UsernameCache.getLastKnownUsername(maid.getOwnerUUID());
                    }
                }
            }
        }
    }
}
