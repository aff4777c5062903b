package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.site.AvailableSites;
import com.github.tartaricacid.touhoulittlemaid.entity.data.MaidTaskDataMaps;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.io.Serializable;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import net.minecraft.nbt.CompoundTag;
import net.minecraft.network.chat.Component;
import net.minecraft.resources.ResourceLocation;
import net.minecraft.world.damagesource.DamageSource;
import net.minecraft.world.entity.Entity;
import net.neoforged.neoforge.common.NeoForge;
import net.neoforged.neoforge.event.entity.EntityJoinLevelEvent;
import net.neoforged.neoforge.event.entity.EntityLeaveLevelEvent;
import net.neoforged.neoforge.event.entity.living.LivingDeathEvent;

/**
 * The lines that the host obeys, on the game thread. Each is answered with one line that starts with its first word, or
 * with "error".
 */
final class Console {
    private static final String HELP = "stall [SECONDS], cut [SECONDS], restart [SECONDS], unload MAID, load MAID,"
            + " kill MAID, revive MAID, hurt MAID [HEALTH], chat MAID TEXT, give MAID PLAYER,"
            + " spawn MODEL_ID, name MAID TEXT, altar MAID, untamed, tame, join PLAYER, leave PLAYER,"
            + " slab MAID, vanish MAID, gather MAID ITEM [COUNT], empty MAID, wear MAID [USES],"
            + " run PLAYER COMMAND, stop."
            + " Console.java has more, for tests";

    private final Host host;
    private final World world;

    Console(Host host) {
        this.host = host;
        world = host.world;
    }

    void obey(String line) {
        String[] words = Arrays.copyOf(line.strip().split(" +", 3), 3);
        String verb = words[0];
        try {
            System.out.println(verb + " " + obey(verb, words[1], words[2]));
        } catch (IllegalArgumentException error) {
            System.out.println("error: " + error.getMessage());
            return;
        }
        if (verb.equals("stall")) {
            for (long until = System.nanoTime() + (long) (seconds(words[1]) * 1e9); System.nanoTime() - until < 0; ) {
                LockSupport.parkNanos(until - System.nanoTime());
            }
        }
    }

    private Object obey(String verb, String first, String rest) {
        switch (verb) {
            case "stall" -> {
                return "for " + seconds(first) + " s";
            }
            case "cut" -> {
                require(host.relay != null, "cut needs -Drelay=true");
                host.relay.cut(seconds(first));
                return "for " + seconds(first) + " s";
            }
            case "untamed" -> {
                return world.spawn(Packs.NAMESPACE + ":rumia", null).uuid;
            }
            case "spawn" -> {
                require(
                        ResourceLocation.tryParse(given(first)) != null,
                        "a model's id is like touhou_little_maid:cirno");
                return world.spawn(first.contains(":") ? first : Packs.NAMESPACE + ":" + first, World.STEVE).uuid;
            }
            case "stop" -> host.stop();
            case "save" -> Saves.write(Saves.WORLD, world.save());
            case "backup" -> Saves.write(Saves.BACKUP, world.save());
            case "rollback" -> {
                require(Files.exists(Saves.BACKUP), "there is no backup");
                host.opens = Saves.BACKUP;
                host.restart(false, seconds(first));
            }
            case "film" -> {
                return spoilFilm(filmed(first), rest);
            }
            case "tame" -> world.maids.forEach(maid -> maid.owner = maid.owner == null ? World.STEVE : maid.owner);
            case "pause", "resume" -> host.paused = verb.equals("pause");
            case "restart", "crash" -> host.restart(verb.equals("crash"), seconds(first));
            case "still" -> world.still = true;
            case "logout" -> world.server.onlinePlayers.clear();
            case "tick" -> host.tickNanos = (long) (seconds(first) * 1e9);
            case "slow" -> Contexts.slowNanos = (long) (seconds(first) * 1e9);
            case "task" -> Tasks.add(new Tasks.Task(given(first), rest, null));
            case "sites" -> AvailableSites.LLM_SITES.put("maidlink", Chat.plainSite("maidlink", !"off".equals(first)));
            case "client" -> postAsClient();
            case "bench" -> Benchmark.start(host, (int) seconds(first));
            case "mark" -> {
                // Changes a prompt value and another, and gives the time, so that their ages can be measured.
                EntityMaid maid = find(first, World::isLoaded, "loaded");
                maid.maidInv.stacks[Things.find(maid, "Torch")].count = 1 + Integer.parseInt(given(rest));
                maid.health = 11 + Integer.parseInt(rest) / 1024f;
                return System.nanoTime();
            }
            case "dump" -> {
                return Dump.of(world);
            }
            case "load", "revive", "altar" -> {
                return bringBack(verb.equals("revive") && "altar".equals(rest) ? "altar" : verb, first).uuid;
            }
            case "unload",
                    "hide",
                    "slab",
                    "photo",
                    "erase",
                    "portal",
                    "kill",
                    "fall",
                    "vanish",
                    "foe",
                    "nan",
                    "hurt",
                    "name",
                    "rename",
                    "give",
                    "chat",
                    "summary",
                    "addon",
                    "autogen",
                    "site",
                    "persona",
                    "language" -> {
                EntityMaid maid = find(first, World::isLoaded, "loaded");
                change(verb, maid, rest);
                return maid.uuid;
            }
            default -> {
                Object answer =
                        PlayerLines.obey(world, verb, first, rest, () -> find(first, World::isLoaded, "loaded"));
                require(answer != null, "the commands are " + HELP);
                return answer;
            }
        }
        return "done";
    }

    private void change(String verb, EntityMaid maid, String rest) {
        switch (verb) {
            case "unload" -> world.leave(maid, Entity.RemovalReason.UNLOADED_TO_CHUNK);
            case "hide" -> world.leave(maid, null);
            case "vanish" -> world.leave(maid, Entity.RemovalReason.DISCARDED);
            case "slab", "photo" -> world.store(maid);
            case "portal" -> { // TLM keeps her out of portals, but other mods take her along.
                world.leave(maid, Entity.RemovalReason.CHANGED_DIMENSION);
                world.restore(maid, maid.level == world.nether ? world.overworld : world.nether);
            }
            case "kill" -> world.strike(maid, 0);
            case "fall" -> world.fall(maid);
            case "erase" -> { // Another mod removes her as killed. No death is posted, but she leaves her film.
                world.dropFilm(maid);
                world.leave(maid, Entity.RemovalReason.KILLED);
            }
            case "foe" -> world.foe = maid;
            case "nan" -> maid.health = Float.NaN;
            case "hurt" -> {
                float health = rest == null ? 3 : Float.parseFloat(rest);
                require(health >= 0 && health <= maid.getMaxHealth(), "health is from 0 to 20");
                if (health < maid.health) {
                    world.strike(maid, health);
                } else {
                    maid.health = health;
                }
            }
            case "name", "rename" -> maid.name = Component.literal(given(rest));
            case "give" -> {
                require(
                        "Steve".equalsIgnoreCase(rest) || "Alex".equalsIgnoreCase(rest),
                        "the players are Steve and Alex");
                maid.owner = "Steve".equalsIgnoreCase(rest) ? World.STEVE : World.ALEX;
            }
            case "site" -> maid.getAiChatManager().llmSite = given(rest);
            case "persona" -> maid.getAiChatManager().customSetting = given(rest);
            case "language" -> maid.getAiChatManager().chatLanguage = given(rest);
            case "autogen" -> Chat.askForPersona(maid);
            case "addon" -> Chat.askAsAddOn(maid, given(rest));
            case "summary" -> Chat.sayAfterSummary(maid, given(rest));
            default -> {
                require(maid.getOwner() != null, "only her owner can speak to her");
                Chat.say(maid, given(rest));
            }
        }
    }

    private EntityMaid bringBack(String verb, String name) {
        if (!verb.equals("load")) {
            return world.revive(filmed(name), verb.equals("revive"));
        }
        EntityMaid maid = find(name, each -> !World.isDead(each) && !World.isTracked(each), "unloaded");
        if (maid.removal == null) {
            world.track(maid);
            return maid;
        }
        return world.restore(maid, maid.level);
    }

    private EntityMaid filmed(String name) {
        return find(name, maid -> World.isDead(maid) && world.saved.containsKey(maid), "dead");
    }

    /** Puts rubbish in the place of what add-ons keep in her film, as an editor could. Gives how many keys it has. */
    private int spoilFilm(EntityMaid dead, String how) {
        Map<String, Serializable> data = world.saved.get(dead).getCompound(MaidTaskDataMaps.TAG).values;
        data.replaceAll((key, kept) -> {
            ((CompoundTag) kept).values.replaceAll((name, value) -> "rubbish");
            return "flat".equals(how) ? "rubbish" : kept;
        });
        return data.size();
    }

    /** In single player the client's thread posts these too, for its own copies of the maids. */
    private void postAsClient() {
        EntityMaid maid = world.maids.get(0);
        CompletableFuture.runAsync(
                        () -> {
                            NeoForge.EVENT_BUS.post(new EntityJoinLevelEvent(maid));
                            NeoForge.EVENT_BUS.post(new LivingDeathEvent(maid, new DamageSource("generic", null)));
                            NeoForge.EVENT_BUS.post(new EntityLeaveLevelEvent(maid));
                        },
                        work -> new Thread(work, "Render thread").start())
                .join();
    }

    private EntityMaid find(String name, Predicate<EntityMaid> fits, String state) {
        given(name);
        return world.maids.stream()
                .filter(fits)
                .filter(maid -> maid.getName().onClient().contains(name)
                        || maid.uuid.toString().startsWith(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no " + state + " maid has that name or UUID"));
    }

    private static double seconds(String typed) {
        double seconds = typed == null ? 5 : Double.parseDouble(typed);
        require(seconds >= 0 && seconds < 1e6, "that is not a number of seconds");
        return seconds;
    }

    private static String given(String word) {
        require(word != null, "a word is missing; the commands are " + HELP);
        return word;
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
