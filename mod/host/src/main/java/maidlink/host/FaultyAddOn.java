package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.ai.agent.context.ContextCategory;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.tool.ITool;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.tool.ToolRegister;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.service.function.schema.parameter.ObjectParameter;
import com.github.tartaricacid.touhoulittlemaid.ai.service.function.schema.parameter.Parameter;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMClient;
import com.github.tartaricacid.touhoulittlemaid.api.event.MaidTaskEnableEvent;
import com.github.tartaricacid.touhoulittlemaid.api.task.FunctionCallSwitchResult;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.google.gson.JsonObject;
import com.mojang.datafixers.util.Pair;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import net.neoforged.bus.api.EventPriority;
import net.neoforged.neoforge.common.NeoForge;
import net.neoforged.neoforge.event.entity.living.LivingDeathEvent;

/** An add-on that does everything that the mod must survive. */
final class FaultyAddOn {
    /** A maid of this name is saved from death by a listener that cancels it. */
    private static final String IMMORTAL = "藤原妹红";

    private FaultyAddOn() {}

    static void register() {
        ContextCategory category = new ContextCategory("faulty", "Getters that misbehave", false);
        Contexts.add(category, "faulty_throws", "Throws", maid -> {
            throw new NoClassDefFoundError("net/minecraft/client/Minecraft");
        });
        Contexts.add(category, "faulty_owner", "Needs an owner", maid -> maid.getOwner()
                .getName()
                .getString());
        Contexts.add(category, "faulty_null", "Gives null", maid -> null);
        Contexts.add(category, "faulty_long", "Too long", maid -> "茶🍵".repeat(10_000));
        registerTasks();
        registerTools(ToolRegister.getAllTools());
        NeoForge.EVENT_BUS.addListener(EventPriority.LOW, LivingDeathEvent.class, event -> {
            if (event.getEntity().getName().getString().equals(IMMORTAL)) {
                event.getEntity().health = 20;
                event.setCanceled(true);
            }
        });
    }

    private static void registerTasks() {
        Tasks.add(new Tasks.Task("faulty:hidden", null, null) {
            @Override
            public boolean isHidden(EntityMaid maid) {
                return true;
            }
        });
        Tasks.add(new Tasks.Task("faulty:disabled", null, null) {
            @Override
            public boolean isEnable(EntityMaid maid) {
                return false;
            }
        });
        Tasks.add(new Tasks.Task("faulty:throws", null, null) {
            @Override
            public String getMaidActionSummary() {
                throw new IllegalStateException("no summary");
            }

            @Override
            public FunctionCallSwitchResult onFunctionCallSwitch(EntityMaid maid) {
                throw new IllegalStateException("the hook broke");
            }
        });
        Tasks.add(new Tasks.Task("faulty:conditions", null, null) {
            @Override
            public List<Pair<String, Predicate<EntityMaid>>> getConditionDescription(EntityMaid maid) {
                Predicate<EntityMaid> forClients = each -> {
                    throw new NoClassDefFoundError("net/minecraft/client/Minecraft");
                };
                return List.of(new Pair<>("sees_recipe", forClients), new Pair<>("has_pot", each -> false));
            }
        });
        Tasks.add(new Tasks.Task("faulty:forbidden", null, null));
        Tasks.add(new Tasks.Task("faulty:forbidden", "The same id again", null));
        NeoForge.EVENT_BUS.addListener(MaidTaskEnableEvent.class, event -> {
            String id = event.task.getUid().text();
            event.setCanceled(id.equals("faulty:forbidden") || id.endsWith(":idle")); // The game never asks for idle.
        });
    }

    private static void registerTools(Map<String, ITool<?>> tools) {
        tools.put("faulty_note", new Tools.Tool("Prints when it ran", "note", Tools.STRING, (maid, args) -> {
            System.out.println("noted " + args.get("note").getAsString() + " at " + System.nanoTime());
            return "Noted";
        }));
        tools.put("faulty_slow", new Tools.Tool("Never finishes", "note", Tools.STRING, null) {
            @Override
            public CompletableFuture<LLMCallback> onCallAsync(
                    String id, JsonObject args, LLMCallback callback, LLMClient client) {
                callback.bubble = callback.getMaid().getChatBubbleManager().addThinkingText();
                return new CompletableFuture<>();
            }
        });
        tools.put("faulty_model", new Tools.Tool("Asks the game's model", "note", Tools.STRING, null) {
            @Override
            public CompletableFuture<LLMCallback> onCallAsync(
                    String id, JsonObject args, LLMCallback callback, LLMClient client) {
                client.chat(callback);
                return CompletableFuture.completedFuture(callback);
            }
        });
        tools.put("faulty_schema", new Tools.Tool("Cannot describe itself", "note", Tools.STRING, null) {
            @Override
            public Parameter parameters(ObjectParameter root, EntityMaid maid) {
                throw new IllegalStateException("no schema");
            }
        });
    }
}
