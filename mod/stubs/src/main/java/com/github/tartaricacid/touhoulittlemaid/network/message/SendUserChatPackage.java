package com.github.tartaricacid.touhoulittlemaid.network.message;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;

/** The packet with what an owner has typed or spoken. */
public final class SendUserChatPackage {
    private SendUserChatPackage() {}

    public static void handle(EntityMaid maid, String text) {
        maid.level.server.runningTask = true;
        maid.getAiChatManager().chat(text);
        maid.level.server.runningTask = false;
    }
}
