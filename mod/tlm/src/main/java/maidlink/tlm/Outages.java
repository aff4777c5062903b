package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.List;
import maidlink.game.Notice;
import net.minecraft.network.chat.Component;
import net.minecraft.server.level.ServerPlayer;

/** Tells a player at his login that the link is down, once in each outage, if one of his maids has our site. */
@Extra.Part(Extra.OUTAGES)
final class Outages {
    private Outages() {}

    /** Says whether he was told. */
    static boolean tell(ServerPlayer player, List<EntityMaid> his, Maids maids) {
        EntityMaid maid = his.stream().filter(Voice::isHers).findFirst().orElse(null);
        if (maid != null) {
            String notice = Notice.DOWN_AT_LOGIN.text(
                    player.getLanguage(), maids.identity(maid).name());
            player.sendSystemMessage(Component.literal(notice));
        }
        return maid != null;
    }
}
