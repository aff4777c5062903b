package maidlink.neoforge;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import maidlink.game.Content;
import maidlink.game.Game;
import maidlink.game.Naming.Name;
import maidlink.text.Faults;
import maidlink.wire.Identity;
import maidlink.wire.Outcome;
import net.minecraft.server.MinecraftServer;
import net.minecraft.server.level.ServerLevel;
import net.minecraft.world.entity.Entity;
import net.neoforged.neoforge.common.UsernameCache;

/** Touhou Little Maid on one server, as the core wants it. */
final class Maids implements Game<EntityMaid> {
    private static final long NO_BUBBLE = -1;
    private static final long RETRY_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final MinecraftServer server;
    private final Faults faults;
    private final Contexts contexts;
    private final Tasks tasks;
    private final Tools tools;
    private final Names names;
    private final Lives lives;
    private final Set<EntityMaid> stored = Collections.newSetFromMap(new WeakHashMap<>());

    private long contentReadAt;

    Maids(MinecraftServer server, Names names, Lives lives, Faults faults) {
        this.names = names;
        this.lives = lives;
        this.server = server;
        this.faults = faults;
        contexts = new Contexts(faults);
        tools = new Tools(faults);
        tasks = new Tasks(tools, faults);
    }

    @Override
    public void forEachMaid(Consumer<EntityMaid> visit) {
        for (ServerLevel level : server.getAllLevels()) {
            for (Entity entity : level.getAllEntities()) {
                // A dead maid lies in the level for another second.
                if (entity instanceof EntityMaid maid && maid.isAlive()) {
                    visit.accept(maid);
                }
            }
        }
    }

    @Override
    public UUID id(EntityMaid maid) {
        return maid.getUUID();
    }

    @Override
    public boolean isAlive(EntityMaid maid) {
        return maid.isAlive();
    }

    @Override
    public String whyGone(EntityMaid maid) {
        Entity.RemovalReason reason = maid.getRemovalReason();
        if (reason == Entity.RemovalReason.KILLED || maid.getHealth() <= 0) {
            return "died";
        }
        if (reason == Entity.RemovalReason.DISCARDED) {
            return stored.contains(maid) ? "stored" : "removed";
        }
        // With no reason, only her chunk's tracking has ended, unless her health is not a number and so hides her.
        boolean unloaded = reason == null ? maid.isAlive() : reason.name().startsWith("UNLOADED");
        return unloaded ? "unloaded" : "unknown";
    }

    /** She is being put into a slab or a photo. */
    void storing(EntityMaid maid) {
        stored.add(maid);
    }

    @Override
    public Identity identity(EntityMaid maid) {
        UUID owner = maid.getOwnerUUID();
        String ownerName = owner == null ? null : UsernameCache.getLastKnownUsername(owner);
        Name name = names.of(maid);
        return new Identity(name.shown(), owner, ownerName, name.aliases(), lives.mark(maid));
    }

    @Override
    public Content<EntityMaid> content(EntityMaid example) {
        contentReadAt = System.nanoTime();
        Content.Builder<EntityMaid> content = new Content.Builder<>(faults);
        contexts.list(content, example);
        tasks.list(content);
        tools.list(content, example);
        return content.build();
    }

    @Override
    public boolean contentChanged() {
        return tasks.changed() || tools.incomplete() && System.nanoTime() - contentReadAt > RETRY_NANOS;
    }

    @Override
    public Outcome perform(EntityMaid maid, String tool, Map<String, Object> args) {
        return tool.equals(Tasks.TOOL) ? tasks.switchTask(maid, args) : tools.perform(maid, tool, args);
    }

    @Override
    public void say(EntityMaid maid, String text) {
        show(maid, text);
    }

    /** A bubble, and a line in her owner's chat. */
    static void show(EntityMaid maid, String text) {
        maid.getChatBubbleManager().addLLMChatText(text, NO_BUBBLE);
    }
}
