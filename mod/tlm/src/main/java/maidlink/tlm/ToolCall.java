package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.ai.agent.tool.ITool;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.ArrayList;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import maidlink.game.Progress;
import maidlink.wire.Code;
import maidlink.wire.Outcome;

/** One call of a tool. It takes the answer, which the game's own callback would also write into her saved history. */
final class ToolCall extends LLMCallback {
    /** These answer "Already ..." when there was nothing to do. An add-on's prose cannot be read that way. */
    private static final Set<String> SWITCHES = Set.of("switch_sit", "switch_follow_state", "switch_schedule");

    private final String name;
    /** An add-on may answer on any thread. */
    private volatile String text;

    ToolCall(EntityMaid maid, String name) {
        super(maid.getAiChatManager(), new ArrayList<>(), true);
        this.name = name;
    }

    @Override
    public LLMCallback addToolResult(String result, String callId) {
        text = result;
        return this;
    }

    <T> Progress start(ITool<T> tool, T args) {
        CompletableFuture<LLMCallback> done = tool.onCallAsync("maidlink", args, this, request -> {
            throw new UnsupportedOperationException(
                    "this tool needs the game's own model, which maidlink does not use");
        });
        boolean atOnce = done.isDone();
        return () -> {
            Voice.endThinking(this); // The tool may have shown that bubble, and no answer will end it.
            return done.isDone() ? outcome(done.join(), atOnce) : null;
        };
    }

    private Outcome outcome(LLMCallback next, boolean atOnce) {
        if (next != this) {
            return new Outcome(
                    Code.UNKNOWN,
                    "The tool has started, but leaves the rest to the game's own model, which maidlink does not use");
        }
        String said = Objects.requireNonNullElse(text, "");
        if (said.startsWith("Invalid parameter:") || isJsonError(said)) {
            // A tool that fails later, such as one that sent her to fetch something, may have done a part.
            return new Outcome(atOnce ? Code.REJECTED : Code.UNKNOWN, said);
        }
        return new Outcome(SWITCHES.contains(name) && said.startsWith("Already") ? Code.NO_CHANGE : Code.OK, text);
    }

    /** This is how maid_storage_manager tells of a failure. */
    private static boolean isJsonError(String said) {
        try {
            return said.startsWith("{")
                    && Boolean.TRUE.equals(Tools.GSON.fromJson(said, Map.class).get("error"));
        } catch (RuntimeException notJson) {
            return false;
        }
    }
}
