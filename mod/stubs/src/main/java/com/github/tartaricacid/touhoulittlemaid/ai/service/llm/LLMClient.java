package com.github.tartaricacid.touhoulittlemaid.ai.service.llm;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;

public interface LLMClient {
    void chat(LLMCallback callback);
}
