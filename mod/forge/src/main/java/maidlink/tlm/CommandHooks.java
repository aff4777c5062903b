package maidlink.tlm;

import net.minecraftforge.event.RegisterCommandsEvent;
import net.minecraftforge.fml.ModList;
import net.minecraftforge.forgespi.language.IModFileInfo;

/** What the command asks of Forge. */
@Extra.Part(Extra.COMMAND)
final class CommandHooks {
    private CommandHooks() {}

    static void passTo(Startup startup) {
        startup.on(
                RegisterCommandsEvent.class,
                event -> startup.addCommand(command -> command.register(event.getDispatcher())));
    }

    static String versions() {
        return "Forge " + version("forge") + ", TLM " + version("touhou_little_maid");
    }

    private static String version(String mod) {
        IModFileInfo file = ModList.get().getModFileById(mod);
        return file == null ? "?" : file.versionString();
    }
}
