package maidlink.wire;

import java.util.LinkedHashMap;
import java.util.Map;
import maidlink.text.Text;

/** The frames that the daemon sends. */
public sealed interface FromDaemon {
    record Resync() implements FromDaemon {}

    /** {@code run} is null for this run's events. */
    record Ack(long n, String run) implements FromDaemon {}

    record Command(String id, String maid, String tool, Map<String, Object> args, long deadline)
            implements FromDaemon {}

    /** What to tell a player of his command for pairing. The last three are empty where the frame has none. */
    record PairingAnswer(String player, String outcome, String code, String account, String nickname)
            implements FromDaemon {}

    /** A frame of a type from a later version. */
    record Other() implements FromDaemon {}

    static FromDaemon decode(byte[] data) throws BadFrame {
        if (!(MsgPackReader.unpack(data) instanceof Map<?, ?> frame)) {
            throw new BadFrame("frame must be a map");
        }
        return switch (field(frame, "type", String.class, "a string")) {
            case "resync" -> new Resync();
            case "ack" ->
                new Ack(
                        field(frame, "n", Long.class, "an integer"),
                        frame.get("run") == null ? null : field(frame, "run", String.class, "a string"));
            case "command" -> command(frame);
            case "pairing" ->
                new PairingAnswer(
                        field(frame, "player", String.class, "a string"),
                        field(frame, "outcome", String.class, "a string"),
                        textOrEmpty(frame, "code"),
                        textOrEmpty(frame, "account"),
                        textOrEmpty(frame, "nickname"));
            default -> new Other();
        };
    }

    private static Command command(Map<?, ?> frame) throws BadFrame {
        Map<?, ?> given = field(frame, "args", Map.class, "a map");
        Map<String, Object> args = new LinkedHashMap<>();
        given.forEach((key, value) -> args.put((String) key, value));
        String id = field(frame, "id", String.class, "a string");
        if (id.length() > Limits.VALUE_LENGTH) {
            throw new BadFrame("the field id is too long");
        }
        return new Command(
                id,
                field(frame, "maid", String.class, "a string"),
                field(frame, "tool", String.class, "a string"),
                args,
                field(frame, "deadline", Long.class, "an integer"));
    }

    private static String textOrEmpty(Map<?, ?> frame, String name) throws BadFrame {
        String text = frame.get(name) == null ? "" : field(frame, name, String.class, "a string");
        return Text.cut(text, Limits.WORD_LENGTH);
    }

    private static <T> T field(Map<?, ?> frame, String name, Class<T> kind, String kindName) throws BadFrame {
        if (!kind.isInstance(frame.get(name))) {
            throw new BadFrame("the field " + name + " must be " + kindName);
        }
        return kind.cast(frame.get(name));
    }
}
