package maidlink.tlm;

import net.minecraftforge.fml.common.Mod;

/** What Forge loads. */
@Mod("maidlink")
public final class MaidlinkMod {
    public MaidlinkMod() {
        Startup.load();
    }
}
