package com.github.tartaricacid.touhoulittlemaid.ai.service.llm;

public interface LLMSite {
    boolean enabled();

    LLMClient client();
}
