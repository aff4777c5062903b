package maidlink.tlm;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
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

    /** Whether the core can run. It logs what is missing, and switches off each extra that lacks a member. */
    static boolean passes(Log log) {
        String[] parts = Startup.resource("game-members.txt").split("\\Rextra ");
        List<String> lines = members(parts[0].lines());
        if (!hasAll(lines, "maidlink is switched off", log)) {
            return false;
        }
        log.info(Startup.resource("name.txt") + " found all " + lines.size() + " classes and members that it needs.");
        for (int i = 1; i < parts.length; i++) {
            Extra extra = Extra.valueOf(parts[i].lines().findFirst().orElseThrow());
            if (!hasAll(members(parts[i].lines().skip(1)), "maidlink runs without " + extra.description, log)) {
                extra.switchOff();
            }
        }
        return true;
    }

    private static List<String> members(Stream<String> lines) {
        return lines.filter(line -> !line.isBlank() && !line.startsWith("#")).toList();
    }

    private static boolean hasAll(List<String> lines, String otherwise, Log log) {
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
        if (!missing.isEmpty()) {
            log.warn(
                    otherwise + ", because this game differs from the one that it was written for. The game"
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
