package maidlink.link;

import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import maidlink.wire.FromDaemon.Command;
import maidlink.wire.FromDaemon.PairingAnswer;
import maidlink.wire.Limits;

/**
 * All that the game thread shares with one connection: updates go out, and commands come in. The game thread never
 * waits here. Each connection has its own, so its unstarted commands end with it.
 */
public final class Exchange {
    /** A batch is what one tick read within its budget. The link thread takes them all, even if the daemon is stuck. */
    static final int MOST_BATCHES = 200;

    private record Waiting(Command command, int bytes) {}

    private final long budgetNanos;
    private final Set<String> skipCategories;
    private final Runnable wakeLink;
    private final Queue<List<Update>> batches = new ConcurrentLinkedQueue<>();
    private final AtomicInteger batchCount = new AtomicInteger();
    private final Queue<Waiting> commands = new ConcurrentLinkedQueue<>();
    private final AtomicInteger commandCount = new AtomicInteger();
    private final AtomicInteger commandBytes = new AtomicInteger();
    private final Queue<PairingAnswer> pairingAnswers = new ConcurrentLinkedQueue<>();
    private volatile boolean closed;

    public Exchange(long budgetNanos, Set<String> skipCategories, Runnable wakeLink) {
        this.skipCategories = skipCategories;
        this.budgetNanos = budgetNanos;
        this.wakeLink = wakeLink;
    }

    // For the game thread.

    public long budgetNanos() {
        return budgetNanos;
    }

    public Set<String> skipCategories() {
        return skipCategories;
    }

    public boolean hasRoom() {
        return batchCount.get() < MOST_BATCHES;
    }

    /** Waking a thread is a system call, so only a batch that somebody waits for does that. Others are polled. */
    public void publish(List<Update> batch, boolean urgent) {
        batchCount.incrementAndGet();
        batches.add(batch);
        if (urgent) {
            wakeLink.run();
        }
    }

    /** Null if there is none, or if the connection has ended. */
    public Command nextCommand() {
        Waiting next = closed ? null : commands.poll();
        if (next == null) {
            return null;
        }
        commandCount.decrementAndGet();
        commandBytes.addAndGet(-next.bytes());
        return next.command();
    }

    /** Null if there is none. */
    public PairingAnswer nextPairingAnswer() {
        return pairingAnswers.poll();
    }

    public boolean isClosed() {
        return closed;
    }

    // For the link's threads, and for the game thread if it cannot go on.

    public void close() {
        closed = true;
    }

    /** False if too many commands are waiting. */
    public boolean offer(Command command, int bytes) {
        if (commandCount.get() >= Limits.COMMANDS || commandBytes.get() + bytes > Limits.MESSAGE_BYTES) {
            return false;
        }
        commandCount.incrementAndGet();
        commandBytes.addAndGet(bytes);
        return commands.add(new Waiting(command, bytes));
    }

    /** One that finds no room is dropped, and its player is told that no answer came. */
    public void offer(PairingAnswer answer) {
        if (pairingAnswers.size() < Limits.COMMANDS) {
            pairingAnswers.add(answer);
        }
    }

    public void drain(Consumer<Update> take) {
        for (List<Update> batch = batches.poll(); batch != null; batch = batches.poll()) {
            batchCount.decrementAndGet();
            batch.forEach(take);
        }
    }
}
