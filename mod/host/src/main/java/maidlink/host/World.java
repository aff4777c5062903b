package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.api.event.MaidAndItemTransformEvent;
import com.github.tartaricacid.touhoulittlemaid.api.event.MaidDamageEvent;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.entity.task.TaskManager;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import net.minecraft.nbt.CompoundTag;
import net.minecraft.network.chat.Component;
import net.minecraft.server.MinecraftServer;
import net.minecraft.server.level.ServerLevel;
import net.minecraft.world.damagesource.DamageSource;
import net.minecraft.world.entity.Entity;
import net.minecraft.world.entity.LivingEntity;
import net.minecraft.world.entity.schedule.Activity;
import net.minecraft.world.level.Level;
import net.neoforged.neoforge.common.NeoForge;
import net.neoforged.neoforge.common.UsernameCache;
import net.neoforged.neoforge.event.entity.EntityJoinLevelEvent;
import net.neoforged.neoforge.event.entity.EntityLeaveLevelEvent;
import net.neoforged.neoforge.event.entity.living.LivingDamageEvent;
import net.neoforged.neoforge.event.entity.living.LivingDeathEvent;

/** The stand-in's maids, and the events that the game posts for them, in the game's order. A seed decides all of it. */
final class World {
    static final UUID STEVE = UUID.fromString("00000000-0000-4000-8000-000000000001");
    static final UUID ALEX = UUID.fromString("00000000-0000-4000-8000-000000000002");
    static final int ZOMBIE = 41;

    private static final List<String> NAMES = List.of("博丽灵梦", "十六夜咲夜", "琪露诺", "雾雨魔理沙", "魂魄妖梦", "§d酒狐", "东风谷早苗", "红美铃");
    private static final int CORPSE_TICKS = 20;

    MinecraftServer server;
    final ServerLevel overworld;
    final ServerLevel nether;
    final Random random;
    /** Every maid, loaded or not. One who is revived or moved is replaced. */
    final List<EntityMaid> maids = new ArrayList<>();
    /** While this is set, time stands still and nobody moves, but the game ticks. */
    boolean still;

    private final Map<EntityMaid, Long> corpses = new HashMap<>();
    private final LivingEntity zombie;
    private long tick;
    private int nextNumber = ZOMBIE;

    World(MinecraftServer server, long seed, int maidCount, int creatures) {
        this.server = server;
        random = new Random(seed);
        overworld = new ServerLevel(server, "minecraft:overworld");
        nether = new ServerLevel(server, "minecraft:the_nether");
        server.levels.addAll(List.of(overworld, nether));
        zombie = creature("minecraft:zombie", "Zombie");
        for (int i = 1; i < creatures; i++) {
            creature("minecraft:villager", "Villager");
        }
        Map.of(STEVE, "Steve", ALEX, "Alex").forEach((id, name) -> {
            LivingEntity player = new LivingEntity();
            player.name = Component.literal(name);
            player.level = overworld;
            server.onlinePlayers.put(id, player);
            UsernameCache.NAMES.put(id, name);
        });
        for (int i = 0; i < maidCount; i++) {
            spawn(NAMES.get(i % NAMES.size()), i % 3 == 2 ? ALEX : STEVE);
        }
    }

    /** The same world is opened by another server. */
    void moveTo(MinecraftServer next) {
        next.levels.addAll(server.levels);
        next.onlinePlayers.putAll(server.onlinePlayers);
        next.levels.forEach(level -> level.server = next);
        server = next;
    }

    private LivingEntity creature(String type, String name) {
        LivingEntity creature = new LivingEntity();
        prepare(creature, type, name, overworld);
        track(creature);
        return creature;
    }

    private void prepare(Entity entity, String type, String name, Level level) {
        entity.number = nextNumber++;
        entity.uuid = new UUID(random.nextLong() & ~0xf000L | 0x4000, random.nextLong() >>> 2 | 1L << 63);
        entity.type = type;
        entity.name = Component.literal(name);
        entity.level = level;
        entity.x = random.nextInt(-40, 41);
        entity.z = random.nextInt(-40, 41);
    }

    private EntityMaid newMaid(String name, UUID owner, Level level) {
        EntityMaid maid = new EntityMaid();
        prepare(maid, "touhou_little_maid:maid", name, level);
        maid.owner = owner;
        maid.task = TaskManager.getTaskIndex().get(0);
        maid.backpack.put("Iron Sword", 1);
        maid.backpack.put("Glass Bottle", 3);
        maid.backpack.put("Torch", 16);
        maid.backpack.put("Teapot", 1);
        maid.getAiChatManager().llmSite = "maidlink";
        return maid;
    }

    EntityMaid spawn(String name, UUID owner) {
        EntityMaid maid = newMaid(name, owner, overworld);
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

    /** The reason is null if only her tracking ends. */
    void leave(EntityMaid maid, Entity.RemovalReason reason) {
        maid.level.entities.remove(maid.number);
        NeoForge.EVENT_BUS.post(new EntityLeaveLevelEvent(maid));
        maid.removal = reason;
    }

    static boolean isLoaded(EntityMaid maid) {
        return maid.isAlive() && maid.level.entities.get(maid.number) == maid;
    }

    /** Makes a new object of her, as the game does whenever it reads a maid from saved data. */
    EntityMaid restore(EntityMaid old, Level level, boolean sameUuid, boolean fromItem) {
        EntityMaid maid = newMaid(old.name.getString(), old.owner, level);
        if (fromItem) {
            CompoundTag saved = new CompoundTag();
            saved.uuids.put("UUID", old.uuid);
            NeoForge.EVENT_BUS.post(new MaidAndItemTransformEvent.ToMaid(maid, saved));
        }
        if (sameUuid) {
            maid.uuid = old.uuid;
            maid.health = old.health;
            maid.task = old.task;
        }
        maids.set(maids.indexOf(old), maid);
        join(maid);
        return maid;
    }

    /** A zombie's blow that leaves her this much health. */
    void strike(EntityMaid maid, float health) {
        DamageSource source = new DamageSource("mob", zombie);
        NeoForge.EVENT_BUS.post(new MaidDamageEvent(maid));
        maid.health = health;
        maid.getCombatTracker().lastBlow = "was slain by Zombie";
        NeoForge.EVENT_BUS.post(new LivingDamageEvent.Post(maid, source));
        if (health <= 0
                && !NeoForge.EVENT_BUS.post(new LivingDeathEvent(maid, source)).isCanceled()) {
            maid.getCombatTracker().lastBlow = "died";
            corpses.put(maid, tick + CORPSE_TICKS);
        }
    }

    void step() {
        tick++;
        for (EntityMaid maid : List.copyOf(corpses.keySet())) {
            if (corpses.get(maid) <= tick) {
                corpses.remove(maid);
                leave(maid, Entity.RemovalReason.KILLED);
            }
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
