package net.minecraft.server;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import net.minecraft.commands.Commands;
import net.minecraft.server.level.ServerLevel;
import net.minecraft.server.level.ServerPlayer;
import net.minecraft.server.players.PlayerList;
import net.minecraft.world.level.storage.LevelResource;

/** Belongs to the thread that makes it. Its tasks run between ticks, and also while it is paused. */
public class MinecraftServer implements Executor {
    public final List<ServerLevel> levels = new ArrayList<>();
    public final Map<UUID, ServerPlayer> onlinePlayers = new HashMap<>();
    public final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    public volatile boolean stopped;
    /** A reload replaces them. */
    public Commands commands;

    public boolean dedicated;
    /** Set while a player's packet is handled, which is itself a task. */
    public boolean runningTask;

    private final Thread thread = Thread.currentThread();

    public Iterable<ServerLevel> getAllLevels() {
        checkThread();
        return levels;
    }

    public PlayerList getPlayerList() {
        return new PlayerList(this);
    }

    public Path getWorldPath(LevelResource place) {
        return Path.of(".", "world", place.id);
    }

    public boolean isDedicatedServer() {
        return dedicated;
    }

    @Override
    public void execute(Runnable task) {
        if (stopped || Thread.currentThread() == thread) {
            task.run();
        } else {
            tasks.add(task);
        }
    }

    /** The real game would corrupt itself quietly. Here the process ends, so that no listener can hide it. */
    public void checkThread() {
        if (Thread.currentThread() != thread) {
            new IllegalStateException("the game was touched off its thread").printStackTrace();
            Runtime.getRuntime().halt(70);
        }
    }

    /** A task that is given from within another waits for its turn. */
    public void submit(Runnable task) {
        if (runningTask || Thread.currentThread() != thread) {
            tasks.add(() -> task.run());
        } else {
            task.run();
        }
    }
}
