package maidlink.tlm;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import maidlink.text.Log;

/**
 * Checks each line of game-members.txt against the running game, whose format that file explains.
 *
 * <p>It asks for one member at a time, as the JVM's linker would. Listing a class's members by reflection would load
 * every type that they name, and on a dedicated server some of those exist only for the client.
 */
final class MemberCheck {
    private static final ClassLoader LOADER = MemberCheck.class.getClassLoader();

    private MemberCheck() {}

    /** Logs what is missing, if anything. */
    static boolean passes(Log log) {
        List<String> lines = Startup.resource("game-members.txt")
                .lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .toList();
        List<String> missing = new ArrayList<>();
        for (String line : lines) {
            try {
                if (!holds(line.split(" "))) {
                    missing.add(line);
                }
            } catch (ReflectiveOperationException | RuntimeException | LinkageError error) {
                missing.add(line + "  (" + error.getClass().getSimpleName() + ")");
            }
        }
        if (missing.isEmpty()) {
            log.info(Startup.resource("name.txt") + " found all " + lines.size()
                    + " classes and members that it needs.");
        } else {
            log.warn(
                    "maidlink is switched off, because this game differs from the one that it was written for. The game"
                            + " is not affected. Please send us these lines. Missing:\n  "
                            + String.join("\n  ", missing),
                    null);
        }
        return missing.isEmpty();
    }

    private static boolean holds(String[] words) throws ReflectiveOperationException {
        Class<?> owner = load(words[1]);
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        switch (words[0]) {
            case "class", "interface" -> {
                return Modifier.isPublic(owner.getModifiers()) && owner.isInterface() == words[0].equals("interface");
            }
            case "subtype" -> {
                return load(words[2]).isAssignableFrom(owner);
            }
            case "extendable" -> {
                return !Modifier.isFinal(owner.getModifiers()) && !owner.isSealed();
            }
            case "overridable" -> {
                int modifiers = lookup.revealDirect(lookup.findVirtual(owner, words[2], type(words[3])))
                        .getModifiers();
                return !Modifier.isFinal(modifiers);
            }
            case "new" -> lookup.findConstructor(owner, type(words[2]));
            case "method" -> lookup.findVirtual(owner, words[2], type(words[3]));
            case "static-method" -> lookup.findStatic(owner, words[2], type(words[3]));
            case "field" ->
                lookup.findGetter(owner, words[2], type("()" + words[3]).returnType());
            case "writable-field" ->
                lookup.findSetter(owner, words[2], type("()" + words[3]).returnType());
            case "static-field" ->
                lookup.findStaticGetter(owner, words[2], type("()" + words[3]).returnType());
            default -> throw new IllegalArgumentException(words[0]);
        }
        return true;
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name.replace('/', '.'), false, LOADER);
    }

    private static MethodType type(String descriptor) {
        return MethodType.fromMethodDescriptorString(descriptor, LOADER);
    }
}
