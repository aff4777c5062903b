package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.site.AvailableSites;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import net.minecraft.commands.Commands;
import net.minecraft.nbt.CompoundTag;
import net.minecraft.server.MinecraftServer;
import net.neoforged.neoforge.common.NeoForge;
import net.neoforged.neoforge.event.server.ServerAboutToStartEvent;
import net.neoforged.neoforge.event.server.ServerStartedEvent;
import net.neoforged.neoforge.event.server.ServerStoppedEvent;
import net.neoforged.neoforge.event.server.ServerStoppingEvent;

/**
 * A stand-in for a Minecraft server. It loads the jars in {@code mods/} of its working folder, ticks a small world, and
 * obeys the lines on its standard input until that ends. It then saves the world in {@code world/}.
 *
 * <p>System properties: {@code maids}, {@code seed}, {@code creatures}, {@code relay} (needed for {@code cut}),
 * {@code addons} (adds two that work as popular ones do),
 * {@code faulty} (adds an add-on that misbehaves), {@code client} (the players' language), and {@code singleplayer}
 * (the server then has that language too).
 */
public final class Host {
    static final long TICK_NANOS = 50_000_000;

    final Relay relay;
    World world;
    /** The save that the next server opens, if it exists. */
    Path opens = Saves.WORLD;

    boolean paused;
    long tickNanos = TICK_NANOS;
    /** Takes the place of the tick's event while a benchmark runs. */
    Runnable endOfTick = Flavour::postTick;

    private final Queue<String> input = new ConcurrentLinkedQueue<>();
    private volatile boolean inputEnded;
    private boolean restart = true;
    private boolean running;
    private boolean crashing;
    private long downMs;

    private Host() throws IOException {
        relay = Boolean.getBoolean("relay") ? new Relay() : null;
    }

    public static void main(String[] arguments) throws Exception {
        System.setOut(new PrintStream(System.out, true, StandardCharsets.UTF_8));
        System.setErr(System.out);
        System.setProperty("log4j2.loggerContextFactory", "org.apache.logging.log4j.simple.SimpleLoggerContextFactory");
        System.setProperty("log4j2.simplelogLevel", "DEBUG");
        Host host = new Host();
        Packs.load(System.getProperty("client", "zh_cn"), Boolean.getBoolean("singleplayer"));
        Tasks.register();
        Contexts.register();
        Tools.register();
        AvailableSites.init();
        if (Boolean.getBoolean("addons")) {
            StorageAddOn.register();
            WaypointAddOn.register();
        }
        if (Boolean.getBoolean("faulty")) {
            FaultyAddOn.register();
        }
        Loader.loadMods(Path.of("mods"));
        Thread reader = new Thread(host::readInput, "console");
        reader.setDaemon(true);
        reader.start();
        while (host.restart) {
            // Single player starts each server on a new thread.
            host.restart = false;
            Thread server = new Thread(host::serve, "Server thread");
            server.setUncaughtExceptionHandler((thread, error) -> {
                error.printStackTrace();
                Runtime.getRuntime().halt(1);
            });
            server.start();
            server.join();
            System.out.println("the server has stopped, with the threads " + threadNames());
            Thread.sleep(host.restart ? host.downMs : 0);
        }
    }

    /** Stops this server and starts another in the same JVM. */
    void restart(boolean crash, double seconds) {
        downMs = (long) (seconds * 1000);
        running = false;
        restart = true;
        crashing = crash;
    }

    void stop() {
        running = false;
    }

    private void readInput() {
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                .lines()
                .forEach(input::add);
        inputEnded = true;
    }

    private void serve() {
        Commands commands = Players.newCommands();
        MinecraftServer server = new MinecraftServer();
        server.commands = commands;
        server.dedicated = !Boolean.getBoolean("singleplayer");
        NeoForge.EVENT_BUS.post(new ServerAboutToStartEvent(server));
        openWorld(server);
        Players.listForBukkit(commands);
        Console console = new Console(this);
        NeoForge.EVENT_BUS.post(new ServerStartedEvent(server));
        System.out.println("the server has started");
        running = true;
        for (long due = System.nanoTime(); running && !(inputEnded && input.isEmpty()); ) {
            while (running && !input.isEmpty()) {
                console.obey(input.remove());
            }
            if (!paused) {
                world.step();
                endOfTick.run();
            }
            due = Math.max(due + tickNanos, System.nanoTime());
            runTasks(server, due);
        }
        if (!crashing) {
            NeoForge.EVENT_BUS.post(new ServerStoppingEvent(server));
        }
        Saves.write(Saves.WORLD, world.save());
        world.unloadAll();
        server.stopped = true;
        NeoForge.EVENT_BUS.post(new ServerStoppedEvent(server));
        crashing = false;
    }

    private void openWorld(MinecraftServer server) {
        boolean still = world != null && world.still;
        CompoundTag save = Files.exists(opens) ? Saves.read(opens) : null;
        // The seed would give a saved world's UUIDs out a second time.
        long seed = save == null ? Long.getLong("seed", 1) : new Random().nextLong();
        world = new World(server, seed, Integer.getInteger("creatures", 2));
        world.still = still;
        if (save == null) {
            world.populate(Integer.getInteger("maids", 5));
        } else {
            world.load(save);
        }
        opens = Saves.WORLD;
    }

    private static void runTasks(MinecraftServer server, long until) {
        try {
            for (Runnable task; (task = server.tasks.poll(until - System.nanoTime(), TimeUnit.NANOSECONDS)) != null; ) {
                task.run();
            }
        } catch (InterruptedException error) {
            throw new IllegalStateException("a mod interrupted the game thread", error);
        }
    }

    private static List<String> threadNames() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getThreadGroup() != null
                        && thread.getThreadGroup().getParent() != null)
                .map(Thread::getName)
                .sorted()
                .toList();
    }
}
