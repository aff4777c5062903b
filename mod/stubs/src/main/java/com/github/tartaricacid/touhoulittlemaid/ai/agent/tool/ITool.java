package com.github.tartaricacid.touhoulittlemaid.ai.agent.tool;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.service.function.schema.parameter.ObjectParameter;
import com.github.tartaricacid.touhoulittlemaid.ai.service.function.schema.parameter.Parameter;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMClient;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.openai.request.ChatCompletion;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.mojang.serialization.Codec;
import java.util.concurrent.CompletableFuture;

public interface ITool<T> {
    String summary(EntityMaid maid);

    Parameter parameters(ObjectParameter root, EntityMaid maid);

    Codec<T> codec();

    CompletableFuture<LLMCallback> onCallAsync(String callId, T args, LLMCallback callback, LLMClient client);

    /** The game offers its model only the tools that agree. */
    default boolean trigger(EntityMaid maid, ChatCompletion request) {
        return true;
    }
}
