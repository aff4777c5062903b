package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.ai.agent.skill.SkillInstance;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.skill.SkillLoader;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.tool.ToolRegister;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMClient;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.openai.request.ChatCompletion;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;

/**
 * Works as the popular storage add-on does. Its tools are for its own task only, a skill explains them, they finish
 * later, and they fail in JSON.
 */
final class StorageAddOn {
    private static final String TASK = "storage:keep_stock";
    private static final String SUMMARY = "Read the skill stock_manual before you call this";
    private static final String MANUAL =
            "# Stock\n\n1. Call `count_stock` with <item id>.\n2. Call `fetch_stock` if the count is > 0.";

    private StorageAddOn() {}

    /** Answers on the game thread, after a timer's thread has waited. */
    private static final class StockTool extends Tools.Tool {
        private final long delayMillis;

        StockTool(long delayMillis, BiFunction<EntityMaid, JsonObject, String> action) {
            super(SUMMARY, "item", Tools.STRING, action);
            this.delayMillis = delayMillis;
        }

        @Override
        public boolean trigger(EntityMaid maid, ChatCompletion request) {
            Objects.requireNonNull(request);
            return maid.getTask().getUid().text().equals(TASK);
        }

        @Override
        public CompletableFuture<LLMCallback> onCallAsync(
                String id, JsonObject args, LLMCallback callback, LLMClient client) {
            if (args.get("item").getAsString().isEmpty()) {
                return CompletableFuture.completedFuture(callback.addToolResult(failure("No item was named"), id));
            }
            Executor later =
                    CompletableFuture.delayedExecutor(delayMillis, TimeUnit.MILLISECONDS, callback::runOnServerThread);
            return CompletableFuture.supplyAsync(
                    () -> super.onCallAsync(id, args, callback, client).join(), later);
        }
    }

    static void register() {
        Tasks.add(new Tasks.Task(TASK, "Look after the chests", null));
        SkillLoader.SKILLS.put(
                "stock_manual", new SkillInstance("stock_manual", "How to count and fetch", MANUAL, false));
        ToolRegister.getAllTools().put("count_stock", new StockTool(3000, (maid, args) -> "[{\"count\":12}]"));
        ToolRegister.getAllTools().put("fetch_stock", new StockTool(200, StorageAddOn::fetch));
    }

    private static String fetch(EntityMaid maid, JsonObject args) {
        if (!args.get("item").getAsString().equals("Bread")) {
            return failure("She gave up on the way");
        }
        Things.add(maid, "Bread", 1);
        return "[{\"collected\":1}]";
    }

    private static String failure(String why) {
        return new Gson().toJson(Map.of("error", true, "msg", why));
    }
}
