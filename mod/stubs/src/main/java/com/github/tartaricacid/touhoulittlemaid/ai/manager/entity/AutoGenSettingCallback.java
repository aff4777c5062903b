package com.github.tartaricacid.touhoulittlemaid.ai.manager.entity;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.response.ResponseChat;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMMessage;
import java.util.List;

/** Asks for a persona, and saves the answer as hers. */
public class AutoGenSettingCallback extends LLMCallback {
    public AutoGenSettingCallback(MaidAIChatManager chat) {
        super(chat, List.of(new LLMMessage("player", "Write her a persona")), false);
        needAddTools = false;
    }

    @Override
    public void onSuccess(ResponseChat persona) {
        chat.customSetting = persona.chatText();
    }
}
