package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.ai.agent.tool.ITool;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.tool.ToolRegister;
import com.github.tartaricacid.touhoulittlemaid.ai.service.function.schema.parameter.ObjectParameter;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.openai.request.ChatCompletion;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.entity.task.TaskManager;
import com.google.gson.Gson;
import com.mojang.serialization.JsonOps;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import maidlink.game.Content;
import maidlink.game.Progress;
import maidlink.text.Faults;
import maidlink.wire.Outcome;
import net.minecraft.server.MinecraftServer;

/** Lists and calls the tools in the game's register, add-ons' included. */
final class Tools {
    static final Gson GSON = new Gson();

    /** The first two have classes of their own, the daemon answers the third, and the last needs the game's model. */
    private static final Set<String> LEFT_OUT =
            Set.of(Tasks.TOOL, Skills.TOOL, "query_game_context", "query_minecraft_wiki");

    private record Described(String summary, Map<?, ?> schema) {}

    private static final Map<String, Object> NO_ARGUMENTS = Map.of("type", "object", "properties", Map.of());

    private final Faults faults;
    /** The tools that this mod adds. */
    private final Map<String, Function<EntityMaid, Outcome>> ours = new HashMap<>();

    private final Map<String, Described> described = new LinkedHashMap<>();

    /** The game's register is closed before a server starts, so the tools are described once, and not in a tick. */
    Tools(MinecraftServer server, Faults faults) {
        this.faults = faults;
        faults.guard("Describing the tools", () -> {
            // Add-ons describe a tool with a maid's own things, such as her owner's waypoints, and every client reads
            // the catalog. So it is written for a maid who has nothing, and is never added to the world.
            EntityMaid nobody = new EntityMaid(server.getAllLevels().iterator().next());
            ToolRegister.getAllTools().forEach((name, tool) -> {
                if (!LEFT_OUT.contains(name)) {
                    faults.guard("Describing the tool " + name, () -> described.put(name, describe(tool, nobody)));
                }
            });
        });
        add(Extra.SUMMONS, "come_to_owner", "Teleport her to her owner", maid -> Summons.perform(maid, this));
        add(Extra.HOME, "go_home", "Send her back to the home that she had", maid -> Homecoming.perform(maid, this));
        add(Extra.WORK, "check_work", "Say why she is not doing her task", maid -> Work.check(maid, faults));
    }

    /** The summary goes into each request to a model, so it is short. An add-on's tool of the same name goes first. */
    private void add(Extra extra, String name, String summary, Function<EntityMaid, Outcome> perform) {
        if (extra.isOn() && described.putIfAbsent(name, new Described(summary, NO_ARGUMENTS)) == null) {
            ours.put(name, perform);
        }
    }

    private static Described describe(ITool<?> tool, EntityMaid maid) {
        Object parameters = Objects.requireNonNull(tool.parameters(ObjectParameter.create(), maid));
        return new Described(tool.summary(maid), GSON.fromJson(GSON.toJsonTree(parameters), Map.class));
    }

    void list(Content.Builder<EntityMaid> content) {
        described.forEach((name, tool) ->
                faults.guard("Listing the tool " + name, () -> content.tool(name, tool.summary(), tool.schema())));
    }

    Progress perform(EntityMaid maid, String name, Map<String, Object> args) {
        if (ours.containsKey(name)) {
            return Progress.done(ours.get(name).apply(maid));
        }
        return LEFT_OUT.contains(name) ? rejected("That tool is not offered") : call(maid, name, args);
    }

    Progress call(EntityMaid maid, String name, Map<String, Object> args) {
        ITool<?> tool = ToolRegister.getAllTools().get(name);
        if (tool == null) {
            return rejected("The game has no such tool");
        }
        // The game offers its model only the tools that agree. Our catalog is the same for all maids, so we ask now.
        if (!faults.orElse(
                "The trigger of the tool " + name, () -> tool.trigger(maid, ChatCompletion.create()), false)) {
            return rejected("The game does not offer her this tool now. " + hint(tool, maid) + " Nothing changed");
        }
        return call(maid, name, tool, args);
    }

    private static <T> Progress call(EntityMaid maid, String name, ITool<T> tool, Map<String, Object> args) {
        Optional<T> parsed;
        try {
            parsed = tool.codec().parse(JsonOps.INSTANCE, GSON.toJsonTree(args)).result();
        } catch (RuntimeException unreadable) {
            parsed = Optional.empty();
        }
        return parsed.isEmpty()
                ? rejected("The arguments do not fit the tool's schema")
                : new ToolCall(maid, name).start(tool, parsed.get());
    }

    /** A tool gives no reason. The usual one is that she is not on a task of its add-on, whose id is in its class's name. */
    private String hint(ITool<?> tool, EntityMaid maid) {
        String className = letters(tool.getClass().getName());
        List<String> tasks = TaskManager.getTaskIndex().stream()
                .map(task -> Tasks.id(task, faults))
                .filter(id -> id.contains(":") && !id.startsWith("touhou_little_maid:"))
                .filter(id -> className.contains(letters(id.split(":")[0])))
                .toList();
        return tasks.isEmpty() || tasks.contains(Tasks.id(maid.getTask(), faults))
                ? "It may need another task, or an item that she lacks."
                : "It may need its add-on's task: switch her to " + String.join(" or ", tasks) + " first.";
    }

    private static String letters(String name) {
        return name.toLowerCase(Locale.ROOT).replace("_", "");
    }

    private static Progress rejected(String why) {
        return Progress.done(Outcome.rejected(why));
    }
}
