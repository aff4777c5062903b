package maidlink.tlm;

import net.neoforged.fml.ModList;
import net.neoforged.neoforge.event.RegisterCommandsEvent;
import net.neoforged.neoforgespi.language.IModFileInfo;

/** What the command asks of NeoForge. */
@Extra.Part(Extra.COMMAND)
final class CommandHooks {
    private CommandHooks() {}

    static void passTo(Startup startup) {
        startup.on(
                RegisterCommandsEvent.class,
                event -> startup.addCommand(command -> command.register(event.getDispatcher())));
    }

    static String versions() {
        return "NeoForge " + version("neoforge") + ", TLM " + version("touhou_little_maid");
    }

    private static String version(String mod) {
        IModFileInfo file = ModList.get().getModFileById(mod);
        return file == null ? "?" : file.versionString();
    }
}
