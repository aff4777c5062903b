package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.api.event.MaidAndItemTransformEvent;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import maidlink.config.ConfigFile;
import maidlink.game.Naming;
import maidlink.game.Session;
import maidlink.game.Watch;
import maidlink.text.Faults;
import maidlink.text.Log;
import net.minecraft.server.MinecraftServer;
import net.minecraft.world.damagesource.DamageSource;
import net.minecraft.world.entity.Entity;
import net.minecraft.world.entity.LivingEntity;
import net.minecraft.world.level.storage.LevelResource;

/** Passes the game's events to the core. It is made once, and single player runs one server after another past it. */
final class Listeners {
    /** The parts that live as long as one server. */
    record Running(
            MinecraftServer server,
            Session<EntityMaid> session,
            Maids maids,
            Names names,
            Lives lives,
            Voice voice,
            Runnable logins) {
        Watch<EntityMaid> watch() {
            return session.engine().watch();
        }
    }

    private final Log log;
    private final Faults faults;
    private final Path config = Loader.configFolder().resolve(ConfigFile.NAME);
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
        Events.passTo(self);
        self.on(MaidAndItemTransformEvent.ToMaid.class, (now, event) -> now.lives()
                .leavingItem(event.getMaid(), event.getData()));
        self.on(MaidAndItemTransformEvent.ToItem.class, (now, event) -> now.maids()
                .storing(event.getMaid()));
        if (Extra.TOMBSTONES.isOn()) {
            Tombstones.passTo(self);
        }
        if (Extra.GATHERING.isOn()) {
            Belongings.passTo(self);
        }
        return self;
    }

    /** The listener hears only the game thread, and only while a server runs. */
    <E> void on(Class<E> kind, BiConsumer<Running, E> listener) {
        Loader.listen(kind, event -> {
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

    Running running() {
        return running;
    }

    /** The world is about to load. */
    void prepare() {
        naming = Naming.start(Loader.gameFolder(), config, log);
    }

    void start(MinecraftServer server) {
        stop(false);
        naming.awaitFirstRead();
        Names names = new Names(naming);
        Lives lives = new Lives();
        Maids maids = new Maids(server, names, lives, faults);
        Path world = server.getWorldPath(LevelResource.ROOT);
        Session<EntityMaid> session =
                new Session<>(Startup.resource("name.txt"), config, world, maids, naming, server, log, faults);
        Voice voice = new Voice(session, maids, log, faults);
        Runnable logins = Extra.LOGINS.isOn() ? new Logins(server, maids, session.engine()) : () -> {};
        Running now = new Running(server, session, maids, names, lives, voice, logins);
        maids.forEachMaid(maid -> joined(now, maid)); // These came while the world loaded.
        running = now;
        session.start();
        voice.start();
    }

    /** The loader says so while the maids are still loaded, unless the server has crashed, and again afterwards. */
    void stop(boolean onPurpose) {
        Running ended = running;
        running = null;
        if (ended != null) {
            ended.session().stop(onPurpose);
            ended.voice().stop();
        }
    }

    void ticked(Running now) {
        now.session().onTick();
        now.voice().tick();
        now.logins().run();
    }

    /** She is marked at once, since the link may be down for all of her life, and her film is made from what she has. */
    void joined(Running now, Entity entity) {
        moved(now, entity);
        if (entity instanceof EntityMaid maid) {
            now.lives().mark(maid);
            if (Extra.GATHERING.isOn()) {
                Belongings.watch(now, maid);
            }
        }
    }

    /** A join can come before her chunk has loaded, when a look at the world would deadlock. */
    void moved(Running now, Entity entity) {
        if (entity instanceof EntityMaid) {
            now.session().engine().expectChange();
        }
    }

    void beforeBlow(Running now, EntityMaid maid) {
        now.session().engine().beforeBlow(maid, maid.getHealth(), maid.getMaxHealth());
    }

    /** The loader has yet to take {@code owed} from her health. */
    void afterBlow(Running now, LivingEntity entity, DamageSource source, float owed) {
        if (entity instanceof EntityMaid maid) {
            Supplier<String> by = () -> Objects.requireNonNullElse(now.names().attacker(source), source.getMsgId());
            now.session().engine().afterBlow(maid, Math.max(0, maid.getHealth() - owed), maid.getMaxHealth(), by);
        }
    }

    void died(Running now, LivingEntity entity, DamageSource source) {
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
