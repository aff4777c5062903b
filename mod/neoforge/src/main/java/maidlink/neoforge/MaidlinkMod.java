package maidlink.neoforge;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import maidlink.text.Log;
import net.neoforged.fml.common.Mod;

/**
 * What NeoForge loads. This class names nothing of the game, so that it still loads where the game differs from our
 * stubs, and can say what is missing.
 */
@Mod("maidlink")
public final class MaidlinkMod {
    public MaidlinkMod() {
        Log log = new GameLog();
        try {
            Startup.listen(log);
        } catch (RuntimeException | LinkageError error) {
            if (MemberCheck.passes(log)) {
                log.warn("maidlink could not start, and is switched off. The game is not affected.", error);
            }
        }
    }

    /** A text file from the jar, beside this class. */
    static String resource(String name) {
        try (InputStream in = MaidlinkMod.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).strip();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
