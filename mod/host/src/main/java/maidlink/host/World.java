package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.api.event.MaidAndItemTransformEvent;
import com.github.tartaricacid.touhoulittlemaid.api.event.MaidTombstoneEvent;
import com.github.tartaricacid.touhoulittlemaid.entity.item.EntityTombstone;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.entity.task.TaskManager;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.BiConsumer;
import net.minecraft.nbt.CompoundTag;
import net.minecraft.network.chat.Component;
import net.minecraft.server.MinecraftServer;
import net.minecraft.server.level.ServerLevel;
import net.minecraft.world.damagesource.DamageSource;
import net.minecraft.world.entity.Entity;
import net.minecraft.world.entity.LivingEntity;
import net.minecraft.world.entity.schedule.Activity;
import net.minecraft.world.item.ItemStack;
import net.minecraft.world.level.Level;
import net.neoforged.neoforge.common.NeoForge;
import net.neoforged.neoforge.common.UsernameCache;
import net.neoforged.neoforge.event.entity.EntityJoinLevelEvent;
import net.neoforged.neoforge.event.entity.EntityLeaveLevelEvent;
import net.neoforged.neoforge.event.entity.living.LivingDeathEvent;

/** The stand-in's maids, and the events that the game posts for them, in the game's order. A seed decides all of it. */
final class World {
    static final UUID STEVE = UUID.fromString("00000000-0000-4000-8000-000000000001");
    static final UUID ALEX = UUID.fromString("00000000-0000-4000-8000-000000000002");
    static final int ZOMBIE = 41;

    /** The models of the first maids. Only the sixth has a name tag. */
    private static final List<String> MODELS = List.of(
            "hakurei_reimu",
            "izayoi_sakuya",
            "cirno",
            "kirisame_marisa",
            "konpaku_youmu",
            "hakurei_reimu",
            "kochiya_sanae",
            "hong_meiling");

    private static final int CORPSE_TICKS = 20;
    private static final int LOWEST_TOMBSTONE = -59;

    final MinecraftServer server;
    final ServerLevel overworld;
    final ServerLevel nether;
    final Random random;
    /** Every maid, loaded or not. One who is revived or moved is replaced. */
    final List<EntityMaid> maids = new ArrayList<>();
    /** While this is set, time stands still and nobody moves, but the game ticks. */
    boolean still;

    /** Who strikes the blows. */
    LivingEntity foe;
    /** What the game keeps of each maid who has left: a chunk's data, an item's, or her film. */
    final Map<EntityMaid, CompoundTag> saved = new HashMap<>();

    /** What is yet to happen, by its tick. */
    private final Map<Long, Runnable> agenda = new HashMap<>();

    long tick;
    private int nextNumber = ZOMBIE;

    World(MinecraftServer server, long seed, int creatures) {
        this.server = server;
        random = new Random(seed);
        overworld = new ServerLevel(server, "minecraft:overworld");
        nether = new ServerLevel(server, "minecraft:the_nether");
        server.levels.addAll(List.of(overworld, nether));
        foe = creature("minecraft:zombie", "Zombie");
        for (int i = 1; i < creatures; i++) {
            creature("minecraft:villager", "Villager");
        }
        Players.NAMES.forEach((id, name) -> {
            Players.join(this, id);
            UsernameCache.NAMES.put(id, name);
        });
    }

    void populate(int maidCount) {
        for (int i = 0; i < maidCount; i++) {
            EntityMaid maid = spawn(Packs.NAMESPACE + ":" + MODELS.get(i % MODELS.size()), i % 3 == 2 ? ALEX : STEVE);
            maid.name = i % MODELS.size() == 5 ? Component.literal("§d酒狐") : null;
        }
    }

    CompoundTag save() {
        CompoundTag world = new CompoundTag();
        for (EntityMaid maid : maids) {
            Entity.RemovalReason away = isDead(maid) ? Entity.RemovalReason.KILLED : maid.removal;
            CompoundTag entry = new CompoundTag();
            entry.values.put("Maid", away == null ? Saves.save(maid) : saved.get(maid));
            entry.values.put("Away", away == null && !isTracked(maid) ? Entity.RemovalReason.UNLOADED_TO_CHUNK : away);
            entry.values.put("Nether", maid.level == nether);
            if (entry.values.get("Maid") != null) {
                world.values.put(maid.uuid.toString(), entry);
            }
        }
        return world;
    }

    /** Those who were loaded join at once, as the maids of the spawn chunks do before the server has started. */
    void load(CompoundTag world) {
        for (String id : world.values.keySet()) {
            CompoundTag entry = world.getCompound(id);
            EntityMaid maid = newMaid((Boolean) entry.values.get("Nether") ? nether : overworld);
            Saves.load(maid, entry.getCompound("Maid"));
            maids.add(maid);
            maid.removal = (Entity.RemovalReason) entry.values.get("Away");
            if (maid.removal == null) {
                join(maid);
            } else {
                saved.put(maid, entry.getCompound("Maid"));
            }
        }
    }

    private LivingEntity creature(String type, String name) {
        LivingEntity creature = new LivingEntity();
        prepare(creature, type, overworld);
        creature.name = Component.literal(name);
        track(creature);
        return creature;
    }

    private void prepare(Entity entity, String type, Level level) {
        entity.number = nextNumber++;
        entity.uuid = new UUID(random.nextLong() & ~0xf000L | 0x4000, random.nextLong() >>> 2 | 1L << 63);
        entity.type = type;
        entity.level = level;
        entity.x = random.nextInt(-40, 41);
        entity.z = random.nextInt(-40, 41);
    }

    private EntityMaid newMaid(Level level) {
        EntityMaid maid = new EntityMaid();
        prepare(maid, "touhou_little_maid:maid", level);
        maid.task = TaskManager.getTaskIndex().get(0);
        return maid;
    }

    EntityMaid spawn(String model, UUID owner) {
        EntityMaid maid = newMaid(overworld);
        maid.model = model;
        maid.owner = owner;
        maid.getSchedulePos().setHomeModeEnable(maid);
        Things.add(maid, "Iron Sword", 1);
        Things.add(maid, "Glass Bottle", 3);
        Things.add(maid, "Torch", 16);
        Things.add(maid, "Teapot", 1);
        maid.getAiChatManager().llmSite = "maidlink";
        maids.add(maid);
        join(maid);
        return maid;
    }

    /** The event comes before the level has her. */
    private void join(EntityMaid maid) {
        NeoForge.EVENT_BUS.post(new EntityJoinLevelEvent(maid));
        track(maid);
    }

    /** With no event, as when a chunk that was only hidden is tracked again. */
    void track(Entity entity) {
        entity.level.entities.put(entity.number, entity);
    }

    /** The reason is null if only her tracking ends. That is also the first step when her chunk is unloaded. */
    void leave(EntityMaid maid, Entity.RemovalReason reason) {
        if (reason != null && reason != Entity.RemovalReason.KILLED) {
            saved.putIfAbsent(maid, Saves.save(maid));
        }
        maid.level.entities.remove(maid.number);
        maid.removal = reason == Entity.RemovalReason.UNLOADED_TO_CHUNK ? null : reason;
        NeoForge.EVENT_BUS.post(new EntityLeaveLevelEvent(maid));
        maid.removal = reason;
        if (reason == Entity.RemovalReason.CHANGED_DIMENSION && !maid.mainHand.isEmpty()) {
            maid.mainHand.count = 0; // Her copy has it now.
        }
    }

    /** Puts her into a slab or a photo. The event comes after she has been saved, and before she is discarded. */
    void store(EntityMaid maid) {
        maid.setHomeModeEnable(false);
        toItem(maid, Saves.save(maid));
        leave(maid, Entity.RemovalReason.DISCARDED);
    }

    private void toItem(EntityMaid maid, CompoundTag tag) {
        NeoForge.EVENT_BUS.post(new MaidAndItemTransformEvent.ToItem(maid, tag));
        saved.put(maid, tag);
    }

    static boolean isDead(EntityMaid maid) {
        return maid.health <= 0 || maid.removal == Entity.RemovalReason.KILLED;
    }

    static boolean isTracked(EntityMaid maid) {
        return maid.level.entities.get(maid.number) == maid;
    }

    static boolean isLoaded(EntityMaid maid) {
        return maid.isAlive() && isTracked(maid);
    }

    /** Makes a new object of her, as the game does whenever it reads a maid from saved data. */
    EntityMaid restore(EntityMaid old, Level level) {
        return replace(old, level, old.removal == Entity.RemovalReason.DISCARDED, Saves::load);
    }

    /** A shrine posts an event, and an altar none. */
    EntityMaid revive(EntityMaid dead, boolean atShrine) {
        return replace(dead, overworld, atShrine, Saves::readAdditionalSaveData);
    }

    /** The event comes before she is read. */
    private EntityMaid replace(EntityMaid old, Level level, boolean posts, BiConsumer<EntityMaid, CompoundTag> read) {
        EntityMaid maid = newMaid(level);
        CompoundTag tag = saved.remove(old);
        if (posts) {
            NeoForge.EVENT_BUS.post(new MaidAndItemTransformEvent.ToMaid(maid, tag));
        }
        read.accept(maid, tag);
        maids.set(maids.indexOf(old), maid);
        join(maid);
        return maid;
    }

    /** The foe's blow that leaves her this much health. */
    void strike(EntityMaid maid, float health) {
        damage(maid, health, new DamageSource("mob", foe), "was slain by ");
    }

    /** A fall has no attacker, but its message names the foe who struck her before. */
    void fall(EntityMaid maid) {
        damage(maid, 0, new DamageSource("fall", null), "was doomed to fall by ");
    }

    private void damage(EntityMaid maid, float health, DamageSource source, String message) {
        Flavour.damage(maid, health, source);
        maid.getCombatTracker().lastBlow = message + foe.getName().getString();
        if (health <= 0
                && !NeoForge.EVENT_BUS.post(new LivingDeathEvent(maid, source)).isCanceled()) {
            maid.getCombatTracker().lastBlow = "died";
            after(CORPSE_TICKS, () -> leave(maid, Entity.RemovalReason.KILLED));
            dropFilm(maid);
            bury(maid);
        }
    }

    /** Only a maid with an owner gets a tombstone, and it stands above the world's floor. */
    private void bury(EntityMaid maid) {
        if (maid.owner != null) {
            EntityTombstone stone = new EntityTombstone();
            stone.x = maid.x;
            stone.y = Math.max(maid.y, LOWEST_TOMBSTONE);
            stone.z = maid.z;
            NeoForge.EVENT_BUS.post(new MaidTombstoneEvent(maid, stone));
        }
    }

    /** As a mod with graves of its own does. */
    void cancelTombstones() {
        NeoForge.EVENT_BUS.addListener(MaidTombstoneEvent.class, event -> event.setCanceled(true));
    }

    /** Only a maid with an owner leaves one, and her things are taken first. */
    void dropFilm(EntityMaid maid) {
        if (maid.owner != null) {
            Things.remove(maid, null);
            maid.mainHand = maid.offHand = ItemStack.EMPTY;
            toItem(maid, Saves.film(maid));
        }
    }

    void after(int ticks, Runnable work) {
        agenda.merge(tick + ticks, work, (first, second) -> () -> {
            first.run();
            second.run();
        });
    }

    /** A server that stops unloads its levels, after it has saved them. */
    void unloadAll() {
        maids.stream().filter(World::isLoaded).forEach(maid -> leave(maid, Entity.RemovalReason.UNLOADED_TO_CHUNK));
    }

    void step() {
        tick++;
        if (agenda.containsKey(tick)) {
            agenda.remove(tick).run();
        }
        if (still) {
            return;
        }
        nether.dayTime = ++overworld.dayTime;
        for (EntityMaid maid : maids) {
            double luck = random.nextDouble();
            if (maid.sitting || luck > 0.15 || !isLoaded(maid)) {
                continue;
            }
            if (luck < 0.02 && maid.getScheduleDetail() == Activity.WORK) {
                Tasks.work(maid);
            }
            int reach = maid.following ? 2 : 40; // Her owner stands at 0, 0.
            maid.x = Math.max(-reach, Math.min(reach, maid.x + random.nextInt(-1, 2)));
            maid.z = Math.max(-reach, Math.min(reach, maid.z + random.nextInt(-1, 2)));
        }
    }
}
