package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.ai.agent.skill.SkillInstance;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.skill.SkillLoader;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.tool.ITool;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.tool.ToolRegister;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.service.function.schema.parameter.ObjectParameter;
import com.github.tartaricacid.touhoulittlemaid.ai.service.function.schema.parameter.Parameter;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMClient;
import com.github.tartaricacid.touhoulittlemaid.entity.ai.brain.MaidSchedule;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import com.mojang.serialization.Codec;
import com.mojang.serialization.DataResult;
import com.mojang.serialization.DynamicOps;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import net.minecraft.core.BlockPos;
import net.minecraft.world.entity.Entity;

/** The game's tools, and one of the Teahouse add-on. Like the game's, they answer in prose, and refuse in prose too. */
final class Tools {
    /** A tool with one required argument, whose schema is given. */
    static class Tool implements ITool<JsonObject> {
        private final String summary;
        private final String argument;
        private final Map<String, Object> schema;
        private final BiFunction<EntityMaid, JsonObject, String> action;

        Tool(
                String summary,
                String argument,
                Map<String, Object> schema,
                BiFunction<EntityMaid, JsonObject, String> action) {
            this.summary = summary;
            this.argument = argument;
            this.schema = new TreeMap<>(schema);
            this.action = action;
        }

        @Override
        public String summary(EntityMaid maid) {
            Objects.requireNonNull(maid);
            return summary;
        }

        @Override
        public Parameter parameters(ObjectParameter root, EntityMaid maid) {
            root.properties.put(argument, schema);
            root.required.add(argument);
            return root;
        }

        @Override
        public Codec<JsonObject> codec() {
            return new Codec<>() {
                @Override
                public <T> DataResult<JsonObject> parse(DynamicOps<T> ops, T input) {
                    return Flavour.parsed(Optional.of((JsonObject) input).filter(args -> fits(args.get(argument))));
                }
            };
        }

        private boolean fits(JsonElement value) {
            return value instanceof JsonPrimitive given
                    && switch ((String) schema.get("type")) {
                        case "boolean" -> given.isBoolean();
                        case "integer" -> given.isNumber();
                        default -> given.isString();
                    };
        }

        @Override
        public CompletableFuture<LLMCallback> onCallAsync(
                String callId, JsonObject args, LLMCallback callback, LLMClient client) {
            return CompletableFuture.completedFuture(
                    callback.addToolResult(action.apply(callback.getMaid(), args), callId));
        }
    }

    static final Map<String, Object> BOOLEAN = Map.of("type", "boolean");
    static final Map<String, Object> STRING = Map.of("type", "string");

    private Tools() {}

    static void register() {
        Map<String, ITool<?>> tools = ToolRegister.getAllTools();
        for (String name : List.of("use_skill", "query_minecraft_wiki", "query_game_context")) {
            tools.put(
                    name, new Tool("Only the game's own model can use this", "name", STRING, (maid, args) -> "Asked"));
        }
        SkillLoader.SKILLS.put("mod_guide", new SkillInstance("mod_guide", "Questions about the mod", "A book", true));
        tools.put("switch_work_task", new Tool("Change her task", "task_id", STRING, Tools::aim));
        tools.put("switch_sit", new Tool("Have her sit down (true) or get up (false)", "sit", BOOLEAN, (maid, args) -> {
            boolean before = maid.sitting;
            maid.sitting = args.get("sit").getAsBoolean();
            return (before == maid.sitting ? "Already " : "Success ") + (maid.sitting ? "sitting" : "standing");
        }));
        tools.put(
                "switch_follow_state",
                new Tool("Have her follow (true) or stay (false)", "follow", BOOLEAN, Tools::follow));
        Map<String, Object> schedules = Map.of("type", "string", "enum", List.of("DAY", "NIGHT", "ALL"));
        tools.put("switch_schedule", new Tool("Set when she works", "schedule", schedules, Tools::schedule));
        Map<String, Object> cups = Map.of("type", "integer", "minimum", 1, "maximum", 8);
        tools.put("teahouse_serve", new Tool("Serve tea that she has brewed", "cups", cups, (maid, args) -> {
            int served = Math.min(maid.cups, args.get("cups").getAsInt());
            maid.cups -= served;
            return "Served " + served + " cups of tea";
        }));
    }

    /** It checks nothing, and the game then takes her to her home's coordinates in whatever dimension she is. */
    private static String follow(EntityMaid maid, JsonObject args) {
        boolean before = maid.following;
        maid.following = args.get("follow").getAsBoolean();
        if (before && !maid.following) {
            maid.getSchedulePos().setHomeModeEnable(maid);
        }
        BlockPos home = maid.getSchedulePos().point;
        if (before && !maid.following && home != null) {
            maid.x = home.getX();
            maid.z = home.getZ();
        }
        return (before == maid.following ? "Already " : "Now ") + (maid.following ? "following" : "staying");
    }

    private static String schedule(EntityMaid maid, JsonObject args) {
        for (MaidSchedule schedule : MaidSchedule.values()) {
            if (schedule.name().equals(args.get("schedule").getAsString())) {
                boolean same = maid.schedule == schedule;
                maid.schedule = schedule;
                return (same ? "Already on " : "Schedule switched to ") + schedule;
            }
        }
        return "Invalid parameter: there is no such schedule";
    }

    /** What is left of the game's own switch once the task is hers: it repeats the hook, and takes the target. */
    private static String aim(EntityMaid maid, JsonObject args) {
        maid.task.onFunctionCallSwitch(maid);
        int number = args.get("entity_id").getAsInt();
        Entity target = maid.level.entities.get(number);
        if (target == null) {
            return "The task switch succeeded, but no living entity with id " + number + " was found";
        }
        // The task that feeds and culls animals says of everybody that she may attack him.
        return number == World.ZOMBIE || maid.task.getUid().text().endsWith(":feed_animal")
                ? "The task switch succeeded, and the attack target is successfully set to " + target.name.getString()
                : "The task switch succeeded, but cannot attack " + target.name.getString();
    }
}
