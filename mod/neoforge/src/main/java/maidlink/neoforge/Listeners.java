package maidlink.neoforge;

import com.github.tartaricacid.touhoulittlemaid.api.event.MaidAndItemTransformEvent;
import com.github.tartaricacid.touhoulittlemaid.api.event.MaidDamageEvent;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import maidlink.config.ConfigFile;
import maidlink.game.Naming;
import maidlink.game.Session;
import maidlink.text.Faults;
import maidlink.text.Log;
import net.minecraft.server.MinecraftServer;
import net.minecraft.world.damagesource.DamageSource;
import net.minecraft.world.entity.Entity;
import net.minecraft.world.entity.LivingEntity;
import net.neoforged.bus.api.Event;
import net.neoforged.bus.api.EventPriority;
import net.neoforged.fml.loading.FMLPaths;
import net.neoforged.neoforge.common.NeoForge;
import net.neoforged.neoforge.event.entity.EntityJoinLevelEvent;
import net.neoforged.neoforge.event.entity.EntityLeaveLevelEvent;
import net.neoforged.neoforge.event.entity.living.LivingDamageEvent;
import net.neoforged.neoforge.event.entity.living.LivingDeathEvent;
import net.neoforged.neoforge.event.server.ServerStoppedEvent;
import net.neoforged.neoforge.event.server.ServerStoppingEvent;
import net.neoforged.neoforge.event.tick.ServerTickEvent;

/** Passes the game's events to the core. It is made once, and single player runs one server after another past it. */
final class Listeners {
    /** The parts that live as long as one server. */
    private record Running(Session<EntityMaid> session, Maids maids, Names names, Lives lives, Voice voice) {}

    private final Log log;
    private final Faults faults;
    private final Path config = FMLPaths.CONFIGDIR.get().resolve(ConfigFile.NAME);
    /** That of the newest server. */
    private Naming naming;
    /** Null between servers. The client's thread posts some of these events too, and reads this. */
    private volatile Running running;

    private Listeners(Log log, Faults faults) {
        this.log = log;
        this.faults = faults;
    }

    static Listeners register(Log log, Faults faults) {
        Listeners self = new Listeners(log, faults);
        self.on(ServerTickEvent.Post.class, (now, event) -> {
            now.session().onTick();
            now.voice().keepSite();
        });
        self.on(EntityJoinLevelEvent.class, (now, event) -> joined(now, event.getEntity()));
        self.on(EntityLeaveLevelEvent.class, (now, event) -> moved(now, event.getEntity()));
        self.on(MaidAndItemTransformEvent.ToMaid.class, (now, event) -> now.lives()
                .leavingItem(event.getMaid(), event.getData()));
        self.on(MaidAndItemTransformEvent.ToItem.class, (now, event) -> now.maids()
                .storing(event.getMaid()));
        self.on(MaidDamageEvent.class, (now, event) -> beforeBlow(now, event.getMaid()));
        self.on(LivingDamageEvent.Post.class, (now, event) -> afterBlow(now, event.getEntity(), event.getSource()));
        self.on(LivingDeathEvent.class, (now, event) -> self.died(now, event.getEntity(), event.getSource()));
        // Stopping comes while the maids are still loaded. A crash skips it, but not Stopped.
        self.on(ServerStoppingEvent.class, (now, event) -> self.stop());
        self.on(ServerStoppedEvent.class, (now, event) -> self.stop());
        return self;
    }

    /** Listens last, so that an event which another mod cancels is never seen. */
    private <E extends Event> void on(Class<E> kind, BiConsumer<Running, E> listener) {
        NeoForge.EVENT_BUS.addListener(EventPriority.LOWEST, kind, event -> {
            try {
                Running now = running;
                if (now != null && now.session().isGameThread()) {
                    listener.accept(now, event);
                }
            } catch (Throwable error) { // The bus would pass it on, and the server would crash.
                faults.report("The listener for " + kind.getName(), error);
            }
        });
    }

    /** The world is about to load. */
    void prepare() {
        naming = Naming.start(FMLPaths.GAMEDIR.get(), config, log);
    }

    void start(MinecraftServer server) {
        stop();
        naming.awaitFirstRead();
        Names names = new Names(naming);
        Lives lives = new Lives();
        Maids maids = new Maids(server, names, lives, faults);
        maids.forEachMaid(lives::mark); // These joined while the world loaded.
        Session<EntityMaid> session =
                new Session<>(MaidlinkMod.resource("name.txt"), config, maids, naming, server, log, faults);
        Voice voice = new Voice(session, maids, log, faults);
        running = new Running(session, maids, names, lives, voice);
        session.start();
        voice.start();
    }

    private void stop() {
        Running ended = running;
        running = null;
        if (ended != null) {
            ended.session().stop();
            ended.voice().stop();
        }
    }

    /** She is marked at once, since the link may be down for all of her life, and her film is made from what she has. */
    private static void joined(Running now, Entity entity) {
        moved(now, entity);
        if (entity instanceof EntityMaid maid) {
            now.lives().mark(maid);
        }
    }

    /** A join can come before her chunk has loaded, when a look at the world would deadlock. */
    private static void moved(Running now, Entity entity) {
        if (entity instanceof EntityMaid) {
            now.session().engine().expectChange();
        }
    }

    private static void beforeBlow(Running now, EntityMaid maid) {
        now.session().engine().beforeBlow(maid, maid.getHealth(), maid.getMaxHealth());
    }

    private static void afterBlow(Running now, LivingEntity entity, DamageSource source) {
        if (entity instanceof EntityMaid maid) {
            Supplier<String> by = () -> Objects.requireNonNullElse(now.names().attacker(source), source.getMsgId());
            now.session().engine().afterBlow(maid, maid.getHealth(), maid.getMaxHealth(), by);
        }
    }

    private void died(Running now, LivingEntity entity, DamageSource source) {
        if (entity instanceof EntityMaid maid) {
            // An add-on's kind of damage may fail to describe itself, and the death must not be lost with it.
            String cause =
                    faults.orElse("A death message", () -> now.names().deathMessage(maid, source), source.getMsgId());
            String by = faults.orElse("An attacker's name", () -> now.names().attacker(source), null);
            List<Integer> position = List.of(maid.getBlockX(), maid.getBlockY(), maid.getBlockZ());
            now.session()
                    .engine()
                    .died(
                            maid,
                            cause,
                            by,
                            position,
                            String.valueOf(maid.level().dimension().location()));
        }
    }
}
