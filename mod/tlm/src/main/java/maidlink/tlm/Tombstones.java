package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.api.event.MaidTombstoneEvent;
import com.github.tartaricacid.touhoulittlemaid.entity.item.EntityTombstone;
import java.util.List;

/** Adds to a death where her things are. That is not where she died if she fell out of the world. */
@Extra.Part(Extra.TOMBSTONES)
final class Tombstones {
    private Tombstones() {}

    static void passTo(Listeners glue) {
        glue.on(MaidTombstoneEvent.class, (now, event) -> {
            EntityTombstone stone = event.getTombstone();
            now.session()
                    .engine()
                    .buried(event.getMaid(), List.of(stone.getBlockX(), stone.getBlockY(), stone.getBlockZ()));
        });
    }
}
