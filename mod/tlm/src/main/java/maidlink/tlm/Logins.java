package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import maidlink.game.Engine;
import net.minecraft.server.MinecraftServer;
import net.minecraft.server.level.ServerPlayer;

/** Tells of a player's login once his maids have had time to load. It is run at each tick, and looks once a second. */
@Extra.Part(Extra.LOGINS)
final class Logins implements Runnable {
    private static final int LOOK_EVERY_TICKS = 20;
    private static final int WAIT_TICKS = 80;

    private final MinecraftServer server;
    private final Maids maids;
    private final Engine<EntityMaid> engine;
    /** For each player who was online at the last look, the tick at which he was first seen. */
    private Map<UUID, Long> seenSince = new HashMap<>();

    /** Those who have been told of the present outage. */
    private final Set<UUID> told = new HashSet<>();

    private long tick;

    Logins(MinecraftServer server, Maids maids, Engine<EntityMaid> engine) {
        this.server = server;
        this.maids = maids;
        this.engine = engine;
        for (ServerPlayer player : server.getPlayerList().getPlayers()) {
            seenSince.put(player.getUUID(), (long) -WAIT_TICKS); // He did not log in under our eyes.
        }
    }

    @Override
    public void run() {
        if (++tick % LOOK_EVERY_TICKS != 0) {
            return;
        }
        if (engine.isLinked()) {
            told.clear();
        }
        Map<UUID, Long> before = seenSince;
        seenSince = new HashMap<>();
        for (ServerPlayer player : server.getPlayerList().getPlayers()) {
            long since = before.getOrDefault(player.getUUID(), tick);
            seenSince.put(player.getUUID(), since);
            if (tick - since == WAIT_TICKS) {
                tellOf(player);
            }
        }
    }

    private void tellOf(ServerPlayer player) {
        List<EntityMaid> his = maids.ownedBy(player.getUUID());
        if (Extra.OUTAGES.isOn()
                && !engine.isLinked()
                && !told.contains(player.getUUID())
                && Outages.tell(player, his, maids)) {
            told.add(player.getUUID());
        }
        his.stream()
                .min(Comparator.comparingDouble(maid -> distance(maid, player)))
                .ifPresent(maid -> engine.ownerJoined(
                        maid, player.getUUID(), player.getName().getString()));
    }

    private static double distance(EntityMaid maid, ServerPlayer player) {
        if (maid.level() != player.level()) {
            return Double.POSITIVE_INFINITY;
        }
        double flat = Math.hypot(maid.getBlockX() - player.getBlockX(), maid.getBlockZ() - player.getBlockZ());
        return Math.hypot(flat, maid.getBlockY() - player.getBlockY());
    }
}
