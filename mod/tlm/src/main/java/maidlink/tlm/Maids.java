package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import maidlink.game.Content;
import maidlink.game.Game;
import maidlink.game.Naming.Name;
import maidlink.game.Progress;
import maidlink.text.Faults;
import maidlink.wire.Identity;
import maidlink.wire.Outcome;
import net.minecraft.server.MinecraftServer;
import net.minecraft.server.level.ServerLevel;
import net.minecraft.world.entity.Entity;

/** Touhou Little Maid on one server, as the core wants it. */
final class Maids implements Game<EntityMaid> {
    private final MinecraftServer server;
    private final Faults faults;
    private final Contexts contexts;
    private final Tasks tasks;
    private final Tools tools;
    private final Skills skills = new Skills();
    private final Names names;
    private final Lives lives;
    private final Set<EntityMaid> stored = Collections.newSetFromMap(new WeakHashMap<>());

    Maids(MinecraftServer server, Names names, Lives lives, Faults faults) {
        this.names = names;
        this.lives = lives;
        this.server = server;
        this.faults = faults;
        contexts = new Contexts(faults);
        tools = new Tools(server, faults);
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

    /** Those of his maids who are loaded and alive. */
    List<EntityMaid> ownedBy(UUID player) {
        List<EntityMaid> his = new ArrayList<>();
        forEachMaid(maid -> {
            if (player.equals(maid.getOwnerUUID())) {
                his.add(maid);
            }
        });
        return his;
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
        String ownerName = owner == null ? null : Loader.playerName(owner);
        Name name = names.of(maid);
        return new Identity(name.shown(), owner, ownerName, name.aliases(), lives.mark(maid));
    }

    @Override
    public Content<EntityMaid> content(EntityMaid example) {
        Content.Builder<EntityMaid> content = new Content.Builder<>(faults);
        contexts.list(content, example);
        if (Extra.DETAILS.isOn()) {
            Details.list(content, names);
        }
        if (Extra.ROOM.isOn()) {
            Room.list(content);
        }
        if (Extra.PERSONA.isOn()) {
            Persona.list(content, faults);
        }
        tasks.list(content);
        tools.list(content);
        skills.list(content);
        return content.build();
    }

    @Override
    public boolean contentChanged() {
        return tasks.changed() || skills.changed();
    }

    @Override
    public Progress perform(EntityMaid maid, String tool, Map<String, Object> args) {
        String refusal = Screen.refusal(maid, tool, args);
        if (refusal != null) {
            return Progress.done(Outcome.rejected(refusal));
        }
        return switch (tool) {
            case Tasks.TOOL -> Progress.done(tasks.switchTask(maid, args));
            case Skills.TOOL -> Progress.done(skills.read(args));
            default -> tools.perform(maid, tool, args);
        };
    }

    @Override
    public Outcome say(EntityMaid maid, String text) {
        return Turn.show(maid, text);
    }
}
