package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.ai.agent.context.ContextCategory;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.tool.ToolRegister;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.MaidAIChatManager;
import com.github.tartaricacid.touhoulittlemaid.ai.service.function.schema.parameter.ObjectParameter;
import com.github.tartaricacid.touhoulittlemaid.ai.service.function.schema.parameter.Parameter;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.google.gson.JsonObject;
import java.util.List;
import java.util.Map;
import net.neoforged.neoforge.common.UsernameCache;

/** Describes its tool with the places of one maid's owner, has a costly category, and rearranges what a site is sent. */
final class WaypointAddOn {
    private static final long SURVEY_NANOS = 600_000;

    private WaypointAddOn() {}

    static void register() {
        ToolRegister.getAllTools().put("go_to", new Tools.Tool(null, "place", Tools.STRING, WaypointAddOn::go) {
            @Override
            public String summary(EntityMaid maid) {
                return "Send her to one of " + places(maid);
            }

            @Override
            public Parameter parameters(ObjectParameter root, EntityMaid maid) {
                root.properties.put("place", Map.of("type", "string", "enum", places(maid)));
                return root;
            }
        });
        Contexts.add(new ContextCategory("survey", "The blocks around her", false), "survey", "Blocks", maid -> {
            for (long until = System.nanoTime() + SURVEY_NANOS; System.nanoTime() - until < 0; ) {
                Thread.onSpinWait();
            }
            return "Stone";
        });
        MaidAIChatManager.withContext = (context, text) -> "[Answer this first] " + text + "\n\n" + context;
    }

    private static List<String> places(EntityMaid maid) {
        return maid.owner == null ? List.of() : List.of(UsernameCache.getLastKnownUsername(maid.owner) + "'s vault");
    }

    private static String go(EntityMaid maid, JsonObject args) {
        return places(maid).contains(args.get("place").getAsString())
                ? "On her way"
                : "Invalid parameter: no such place";
    }
}
