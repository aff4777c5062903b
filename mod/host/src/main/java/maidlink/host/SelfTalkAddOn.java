package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.LLMCallback;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.MaidAIChatManager;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.response.ResponseChat;
import java.net.http.HttpRequest;
import java.util.List;

/** As Self-Talk does, it holds a line back, asks her site for keywords, and resumes the line when that has ended. */
final class SelfTalkAddOn {
    private SelfTalkAddOn() {}

    /** With {@code drops} it never resumes the line. With {@code aside} it asks too, but holds nothing back. */
    static void install(MaidAIChatManager chat, String manner) {
        chat.beforeLine = line -> {
            LLMCallback keywords = new LLMCallback(chat, List.of(), false) {
                @Override
                public void onSuccess(ResponseChat response) {
                    System.out.println("ERROR the keywords are no JSON");
                }

                @Override
                public void onFailure(HttpRequest request, Throwable error, int code) {
                    if (manner.equals("resumes")) {
                        line.run();
                    }
                }
            };
            keywords.needAddTools = false;
            chat.getLLMSite().client().chat(keywords);
            if (manner.equals("aside")) {
                line.run();
            }
        };
    }
}
