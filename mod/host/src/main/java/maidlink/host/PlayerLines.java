package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.ai.agent.skill.SkillInstance;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.skill.SkillLoader;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.setting.CharacterSetting;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.SchedulePos;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.minecraft.core.BlockPos;
import net.minecraft.network.chat.Component;
import net.minecraft.resources.ResourceLocation;
import net.minecraft.world.entity.LivingEntity;
import net.minecraft.world.entity.TamableAnimal;

/** The console's lines for what players, operators and add-ons do around a maid's commands and her chat. */
final class PlayerLines {
    private static final int FIRST_NUMBER = 1_000_000;

    private PlayerLines() {}

    /** Gives null for a line that is not one of these. */
    static Object obey(World world, String verb, String first, String rest, Supplier<EntityMaid> named) {
        switch (verb) {
            case "compass" -> setHome(named.get(), String.valueOf(rest).split(" "));
            case "tts" -> named.get().getAiChatManager().voiceMillis = Long.valueOf(rest);
            case "prompt" -> named.get().getAiChatManager().chat(rest); // As an add-on does, in her owner's name.
            case "self_talk" -> SelfTalkAddOn.install(named.get().getAiChatManager(), String.valueOf(rest));
            case "operator" -> Chat.operate(String.valueOf(first));
            case "skill" -> SkillLoader.SKILLS.put(first, new SkillInstance(first, "From a data pack", rest, false));
            case "entity" -> {
                return number(world, first, named);
            }
            case "move" -> {
                int[] place = Stream.of(String.valueOf(rest).split(" "))
                        .mapToInt(Integer::parseInt)
                        .toArray();
                EntityMaid maid = named.get();
                maid.x = place[0];
                maid.y = place.length > 1 ? place[1] : maid.y;
            }
            case "homeless" -> {
                named.get().following = true;
                named.get().getSchedulePos().stayedAt = new BlockPos(0, 0, 0);
            }
            case "leash" -> named.get().leashed = true;
            case "ysm" -> named.get().ysmModel = rest;
            case "favor" -> named.get().favorability = Integer.parseInt(rest);
            case "pack_persona" -> CharacterSetting.BY_MODEL.put(named.get().model, new CharacterSetting(rest));
            case "no_tombstones" -> world.cancelTombstones();
            case "ticks" -> {
                return world.tick;
            }
            case "abyss" -> {
                EntityMaid maid = named.get();
                maid.y = -130;
                world.fall(maid);
            }
            default -> {
                return WorkLines.obey(world, verb, rest, named) ? "done" : Players.obey(world, verb, first, rest);
            }
        }
        return "done";
    }

    /** The words are a dimension, and how many blocks east of her the home is. */
    private static void setHome(EntityMaid maid, String[] words) {
        SchedulePos home = maid.getSchedulePos();
        home.point = new BlockPos(maid.x + Integer.parseInt(words[words.length - 1]), maid.y, maid.z);
        home.dimension = new ResourceLocation(words[0]);
        home.restrictTo(maid);
    }

    /** The number by which a command names a maid, or Alex or his wolf, who come near for it. */
    private static int number(World world, String name, Supplier<EntityMaid> named) {
        LivingEntity entity;
        if ("Alex".equals(name)) {
            entity = world.server.onlinePlayers.get(World.ALEX);
        } else if ("wolf".equals(name)) {
            TamableAnimal wolf = new TamableAnimal() {};
            wolf.owner = World.ALEX;
            wolf.name = Component.literal("Wolf");
            wolf.level = world.overworld;
            entity = wolf;
        } else {
            return named.get().number;
        }
        entity.number = FIRST_NUMBER + name.charAt(0);
        world.track(entity);
        return entity.number;
    }
}
