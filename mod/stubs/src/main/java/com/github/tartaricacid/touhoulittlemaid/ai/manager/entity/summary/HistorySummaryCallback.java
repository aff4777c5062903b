package com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.summary;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.MaidAIChatManager;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.response.ResponseChat;
import com.github.tartaricacid.touhoulittlemaid.ai.service.llm.LLMMessage;
import java.net.http.HttpRequest;
import java.util.List;

/** Asks for a summary of a long history. The line that waits for it goes on however that ends, but only once it ends. */
public class HistorySummaryCallback extends LLMCallback {
    private final Runnable afterSummary;

    public HistorySummaryCallback(MaidAIChatManager chat, Runnable afterSummary) {
        super(chat, List.of(new LLMMessage("player", "Summarise her history")), true);
        System.out.println("the game asks for a summary");
        this.afterSummary = afterSummary;
        needAddTools = false;
    }

    @Override
    public void onSuccess(ResponseChat summary) {
        if (!summary.chatText().isBlank()) {
            chat.getHistory().getDeque().clear();
            chat.setLastChatTokenUsage(0);
        }
        goOn();
    }

    @Override
    public void onFailure(HttpRequest request, Throwable error, int code) {
        System.out.println("ERROR the game could not summarise her history");
        goOn();
    }

    private void goOn() {
        chat.historySummaryRunning = false;
        runOnServerThread(afterSummary);
    }
}
