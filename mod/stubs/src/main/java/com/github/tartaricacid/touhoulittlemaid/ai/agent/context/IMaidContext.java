package com.github.tartaricacid.touhoulittlemaid.ai.agent.context;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;

public interface IMaidContext {
    String label();

    String getValue(EntityMaid maid);
}
