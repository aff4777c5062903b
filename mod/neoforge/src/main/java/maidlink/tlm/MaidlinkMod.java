package maidlink.tlm;

import net.neoforged.fml.common.Mod;

/** What NeoForge loads. */
@Mod("maidlink")
public final class MaidlinkMod {
    public MaidlinkMod() {
        Startup.load();
    }
}
