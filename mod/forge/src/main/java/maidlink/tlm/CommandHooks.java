package maidlink.tlm;

import com.mojang.brigadier.CommandDispatcher;
import java.util.function.Consumer;
import maidlink.text.Faults;
import net.minecraft.commands.CommandSourceStack;
import net.minecraftforge.event.RegisterCommandsEvent;
import net.minecraftforge.fml.ModList;
import net.minecraftforge.forgespi.language.IModFileInfo;

/** What the command asks of Forge. */
@Extra.Part(Extra.COMMAND)
final class CommandHooks {
    private CommandHooks() {}

    static void onNewDispatcher(Consumer<CommandDispatcher<CommandSourceStack>> register, Faults faults) {
        Loader.listen(
                RegisterCommandsEvent.class,
                event -> faults.guard("Registering /maidlink", () -> register.accept(event.getDispatcher())));
    }

    static String versions() {
        return "Forge " + version("forge") + ", TLM " + version("touhou_little_maid");
    }

    private static String version(String mod) {
        IModFileInfo file = ModList.get().getModFileById(mod);
        return file == null ? "?" : file.versionString();
    }
}
