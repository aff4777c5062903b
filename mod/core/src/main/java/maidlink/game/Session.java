package maidlink.game;

import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import maidlink.command.Pairing;
import maidlink.command.Status;
import maidlink.command.TickCost;
import maidlink.link.EventLog;
import maidlink.link.Link;
import maidlink.text.Faults;
import maidlink.text.Log;

/** The mod for the life of one server: the {@link Engine} on the game thread, and the {@link Link} beside it. */
public final class Session<M> implements Link.Server {
    /** After this long with no tick the game may be paused, as single player is behind any menu. */
    static final long PAUSED_AFTER_NANOS = 300_000_000;

    private static final long PAUSED_STEP_NANOS = 45_000_000;

    private final Executor gameThreadTasks;
    private final Thread gameThread = Thread.currentThread();
    private final Faults faults;
    private final Naming naming;
    private final Link link;
    private final Engine<M> engine;
    private final TickCost cost = new TickCost();
    private final Pairing pairing;

    // Written by the game thread, and read by the link thread.
    private volatile long tick;
    private volatile long tickedAt = System.nanoTime();
    private volatile long steppedAt = tickedAt;
    private volatile boolean stopped;
    private final AtomicBoolean stepQueued = new AtomicBoolean();

    /** Make it on the game thread. The executor must run its tasks there, also while the game is paused. */
    public Session(
            String mod,
            Path configFile,
            Path worldFolder,
            Game<M> game,
            Naming naming,
            Executor gameThreadTasks,
            Log log,
            Faults faults) {
        this.gameThreadTasks = gameThreadTasks;
        this.faults = faults;
        this.naming = naming;
        EventLog events = new EventLog();
        link = new Link(mod, configFile, worldFolder, this, events, log);
        pairing = new Pairing(link::exchange, System::nanoTime);
        engine = new Engine<>(game, events, link::exchange, System::nanoTime, faults);
    }

    public void start() {
        faults.guard("Preparing to read the game", engine::rehearse);
        link.start();
    }

    public void stop(boolean onPurpose) {
        stopped = true;
        engine.finish();
        link.stop(onPurpose);
    }

    public Engine<M> engine() {
        return engine;
    }

    public boolean isGameThread() {
        return Thread.currentThread() == gameThread;
    }

    public void onTick() {
        long began = System.nanoTime();
        tick++;
        tickedAt = began;
        engine.step(began);
        pairing.step();
        cost.note(System.nanoTime() - began);
    }

    public Pairing pairing() {
        return pairing;
    }

    public Status status() {
        return new Status(link.exchange() != null, link.trouble(), cost.meanMs(), cost.longestMs());
    }

    @Override
    public long now() {
        return engine.now();
    }

    @Override
    public long tick() {
        return tick;
    }

    /** So a first snapshot never has a stopgap for a name, and a new language needs no restart. */
    @Override
    public void prepare() {
        naming.refresh();
    }

    /** A paused game does not tick, but still runs tasks. Without them it could never send a first snapshot. */
    @Override
    public void prompt() {
        if (isPaused() && System.nanoTime() - steppedAt >= PAUSED_STEP_NANOS && !stepQueued.getAndSet(true)) {
            gameThreadTasks.execute(() -> faults.guard("Reading a paused game", this::stepIfPaused));
        }
    }

    private boolean isPaused() {
        return !stopped && System.nanoTime() - tickedAt >= PAUSED_AFTER_NANOS;
    }

    private void stepIfPaused() {
        steppedAt = System.nanoTime();
        stepQueued.set(false);
        // A server that has stopped runs a task on the thread that gives it.
        if (isGameThread() && isPaused()) {
            engine.step(steppedAt);
        }
    }
}
