package maidlink.neoforge;

import com.github.tartaricacid.touhoulittlemaid.ai.agent.tool.ITool;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.tool.ToolRegister;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.service.function.schema.parameter.ObjectParameter;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.google.gson.Gson;
import com.mojang.serialization.JsonOps;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import maidlink.game.Content;
import maidlink.text.Faults;
import maidlink.wire.Code;
import maidlink.wire.Outcome;

/** Lists and calls the tools in the game's register, add-ons' included. */
final class Tools {
    /** The daemon makes the first two itself, and the others need a model of the game's to finish. */
    private static final Set<String> LEFT_OUT =
            Set.of(Tasks.TOOL, "query_game_context", "use_skill", "query_minecraft_wiki");
    /** These answer "Already ..." when there was nothing to do. An add-on's prose cannot be read that way. */
    private static final Set<String> SWITCHES = Set.of("switch_sit", "switch_follow_state", "switch_schedule");

    private record Described(String summary, Map<?, ?> schema) {}

    /** Takes a tool's answer, which the game's own callback would also write into her saved chat history. */
    private static final class Capture extends LLMCallback {
        String text;

        Capture(EntityMaid maid) {
            super(maid.getAiChatManager(), new ArrayList<>(), true);
        }

        @Override
        public LLMCallback addToolResult(String result, String callId) {
            text = result;
            return this;
        }
    }

    private final Gson gson = new Gson();
    private final Faults faults;
    /** Kept, because describing a tool needs a maid, and there may be none when the link comes back. */
    private final Map<String, Described> described = new LinkedHashMap<>();

    private boolean incomplete;

    Tools(Faults faults) {
        this.faults = faults;
        schema(ObjectParameter.create()); // Gson's first use is slow, so it is made here and not in a tick.
    }

    void list(Content.Builder<EntityMaid> content, EntityMaid example) {
        incomplete = false;
        ToolRegister.getAllTools().forEach((name, tool) -> {
            if (example != null && !LEFT_OUT.contains(name)) {
                faults.guard("Describing the tool " + name, () -> describe(name, tool, example));
                incomplete |= !described.containsKey(name);
            }
        });
        described.forEach((name, tool) ->
                faults.guard("Listing the tool " + name, () -> content.tool(name, tool.summary(), tool.schema())));
    }

    /** Whether a tool failed to describe itself, and is worth another try. */
    boolean incomplete() {
        return incomplete;
    }

    private void describe(String name, ITool<?> tool, EntityMaid example) {
        described.put(
                name, new Described(tool.summary(example), schema(tool.parameters(ObjectParameter.create(), example))));
    }

    private Map<?, ?> schema(Object parameters) {
        return gson.fromJson(gson.toJsonTree(Objects.requireNonNull(parameters)), Map.class);
    }

    Outcome perform(EntityMaid maid, String name, Map<String, Object> args) {
        return LEFT_OUT.contains(name) ? Outcome.rejected("That tool is not offered") : call(maid, name, args);
    }

    Outcome call(EntityMaid maid, String name, Map<String, Object> args) {
        ITool<?> tool = ToolRegister.getAllTools().get(name);
        return tool == null ? Outcome.rejected("The game has no such tool") : call(maid, name, tool, args);
    }

    private <T> Outcome call(EntityMaid maid, String name, ITool<T> tool, Map<String, Object> args) {
        Optional<T> parsed;
        try {
            parsed = tool.codec().parse(JsonOps.INSTANCE, gson.toJsonTree(args)).result();
        } catch (RuntimeException unreadable) {
            parsed = Optional.empty();
        }
        if (parsed.isEmpty()) {
            return Outcome.rejected("The arguments do not fit the tool's schema");
        }
        Capture capture = new Capture(maid);
        CompletableFuture<LLMCallback> done = tool.onCallAsync("maidlink", parsed.get(), capture, request -> {
            throw new UnsupportedOperationException(
                    "this tool needs the game's own model, which maidlink does not use");
        });
        if (capture.getWaitingChatBubbleId() != 0) { // The tool showed a thinking bubble, and no answer will end it.
            maid.getChatBubbleManager().removeChatBubble(capture.getWaitingChatBubbleId());
        }
        if (!done.isDone() || done.join() != capture) {
            return new Outcome(
                    Code.UNKNOWN, "The tool has started, but it finishes later, where maidlink cannot see it");
        }
        String text = capture.text == null ? "" : capture.text;
        if (text.startsWith("Invalid parameter:")) {
            return Outcome.rejected(text);
        }
        return new Outcome(
                SWITCHES.contains(name) && text.startsWith("Already") ? Code.NO_CHANGE : Code.OK, capture.text);
    }
}
