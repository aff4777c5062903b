package maidlink.tools;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Prints game-members.txt for a built jar: everything that its classes need from outside the JDK and the jar. */
public final class ListMembers {
    private static final String HEADER =
            """
            # What the jar needs of the game and its libraries. The mod checks each line when the first server starts.
            # `scripts/build-mod --members` writes this file from the built jar, and a test fails if it is out of date.
            #
            # class|interface TYPE, subtype TYPE ANCESTOR, extendable TYPE, new TYPE DESCRIPTOR,
            # and KIND TYPE NAME DESCRIPTOR for a method or a field, which may be inherited.
            # What follows `extra NAME` is needed only by that extra, and costs only that extra if it is missing.
            """;
    private static final Pattern TYPE_IN_DESCRIPTOR = Pattern.compile("L([\\w/$]+);");

    private final Set<String> types = new TreeSet<>();
    /** The lines about each type, other than its kind and its ancestors. */
    private final Map<String, Set<String>> members = new HashMap<>();

    private final List<String[]> calls = new ArrayList<>();
    /** The superclass of each class of the jar. */
    private final Map<String, String> parents = new HashMap<>();

    private ListMembers() {}

    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        List<ClassReader> classes = new ArrayList<>();
        try (JarFile jar = new JarFile(arguments[0])) {
            for (JarEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().endsWith(".class")) {
                    classes.add(new ClassReader(jar.getInputStream(entry)));
                }
            }
        }
        Extras extras = new Extras(classes);
        List<List<String>> core = paragraphs(extras.coreAnd(null));
        Set<String> checked = core.stream().flatMap(List::stream).collect(Collectors.toSet());
        System.out.print(HEADER);
        core.forEach(ListMembers::print);
        for (String extra : extras.names()) {
            print(List.of("extra " + extra));
            for (List<String> lines : paragraphs(extras.coreAnd(extra))) {
                print(lines.stream().filter(line -> !checked.contains(line)).toList());
            }
        }
    }

    private static void print(List<String> paragraph) {
        if (!paragraph.isEmpty()) {
            System.out.print("\n" + String.join("\n", paragraph) + "\n");
        }
    }

    /** The lines about each type that these classes need. */
    private static List<List<String>> paragraphs(List<ClassReader> classes) throws ClassNotFoundException {
        ListMembers list = new ListMembers();
        classes.forEach(each -> each.accept(list.new ClassScan(), 0));
        for (String[] call : list.calls) {
            // A call on a class of the jar may reach a method that it inherits from the game.
            String parent = list.parents.get(call[1]);
            list.note(
                    call[0], parent != null && stubHas(parent, call[2], call[3]) ? parent : call[1], call[2], call[3]);
        }
        List<List<String>> paragraphs = new ArrayList<>();
        for (String type : list.types) {
            Class<?> stub = load(type);
            List<String> lines = new ArrayList<>(List.of((stub.isInterface() ? "interface " : "class ") + type));
            list.nearestAncestors(stub).forEach(ancestor -> lines.add("subtype " + type + " " + ancestor));
            lines.addAll(list.members.getOrDefault(type, Set.of()));
            paragraphs.add(lines);
        }
        return paragraphs;
    }

    private static Class<?> load(String type) throws ClassNotFoundException {
        return Class.forName(type.replace('/', '.'), false, ListMembers.class.getClassLoader());
    }

    /** The jar may assign a value to any ancestor that it names, so the game must have the same ancestry. */
    private Set<String> nearestAncestors(Class<?> type) {
        Set<String> found = new TreeSet<>();
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .forEach(parent -> {
                    String name = parent.getName().replace('.', '/');
                    if (types.contains(name) || parent == Executor.class) {
                        found.add(name);
                    } else {
                        found.addAll(nearestAncestors(parent));
                    }
                });
        return found;
    }

    private static boolean isForeign(String type) {
        return !type.matches("(java|javax|maidlink)/.*|\\[.*");
    }

    private void noteType(String type) {
        if (isForeign(type)) {
            types.add(type);
        }
    }

    private void noteDescriptor(String descriptor) {
        TYPE_IN_DESCRIPTOR.matcher(descriptor).results().forEach(match -> noteType(match.group(1)));
    }

    private void note(String kind, String owner, String... rest) {
        if (isForeign(owner)) {
            types.add(owner);
            String line = String.join(" ", kind, owner, String.join(" ", rest)).strip();
            members.computeIfAbsent(owner, absent -> new TreeSet<>()).add(line);
            noteDescriptor(line);
        }
    }

    /** Whether a type of the game declares or inherits this method. */
    private static boolean stubHas(String type, String name, String descriptor) {
        try {
            return isForeign(type)
                    && Stream.of(load(type).getMethods())
                            .filter(method -> method.getDeclaringClass() != Object.class)
                            .anyMatch(method -> method.getName().equals(name)
                                    && Type.getMethodDescriptor(method).equals(descriptor));
        } catch (ClassNotFoundException error) {
            throw new IllegalStateException(error);
        }
    }

    private final class ClassScan extends ClassVisitor {
        /** Its superclass and its interfaces. */
        private final List<String> supertypes = new ArrayList<>();

        ClassScan() {
            super(Opcodes.ASM9);
        }

        @Override
        public void visit(int version, int access, String name, String signature, String parent, String[] interfaces) {
            supertypes.add(parent);
            supertypes.addAll(List.of(interfaces));
            parents.put(name, parent);
            supertypes.forEach(each -> note("extendable", each));
        }

        @Override
        public MethodVisitor visitMethod(
                int access, String name, String descriptor, String signature, String[] thrown) {
            noteDescriptor(descriptor);
            supertypes.stream()
                    .filter(each -> stubHas(each, name, descriptor))
                    .forEach(each -> note("overridable", each, name, descriptor));
            return new CodeScan();
        }
    }

    private final class CodeScan extends MethodVisitor {
        CodeScan() {
            super(Opcodes.ASM9);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
            if (name.equals("<init>")) {
                note("new", owner, descriptor);
            } else {
                calls.add(new String[] {
                    opcode == Opcodes.INVOKESTATIC ? "static-method" : "method", owner, name, descriptor
                });
            }
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            note(
                    opcode == Opcodes.GETFIELD
                            ? "field"
                            : opcode == Opcodes.PUTFIELD ? "writable-field" : "static-field",
                    owner,
                    name,
                    descriptor);
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
            noteType(type);
        }

        @Override
        public void visitLdcInsn(Object constant) {
            if (constant instanceof Type type) {
                noteDescriptor(type.getDescriptor());
            }
        }

        /** A lambda implements the one method of its interface, and a method reference is a call. */
        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
            noteDescriptor(descriptor);
            if (bootstrap.getName().equals("metafactory")) {
                note("overridable", Type.getReturnType(descriptor).getInternalName(), name, arguments[0].toString());
                Handle target = (Handle) arguments[1];
                int opcode = target.getTag() == Opcodes.H_INVOKESTATIC ? Opcodes.INVOKESTATIC : Opcodes.INVOKEVIRTUAL;
                visitMethodInsn(opcode, target.getOwner(), target.getName(), target.getDesc(), target.isInterface());
            }
        }
    }
}
