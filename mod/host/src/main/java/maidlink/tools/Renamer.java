package maidlink.tools;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/**
 * Gives Minecraft's members the names that they have under Forge. A call names the class that it is made on, so a row
 * is found through that class's ancestors, which are read from the class path.
 */
final class Renamer extends Remapper {
    /** The new names, by "class name descriptor". */
    private final Map<String, String> rows = new HashMap<>();

    private final Map<String, List<ClassNode>> ancestry = new HashMap<>();
    private final Set<String> unused = new TreeSet<>();
    private final Set<String> missing = new TreeSet<>();

    Renamer(Path table) throws IOException {
        for (String line : Files.readAllLines(table)) {
            if (!line.isBlank() && !line.startsWith("#")) {
                String[] cells = line.split("\t");
                if (cells.length != 5 || rows.put(String.join(" ", cells[0], cells[1], cells[2]), cells[3]) != null) {
                    throw new IllegalArgumentException("This row is there twice, or has not five cells: " + line);
                }
            }
        }
        unused.addAll(rows.keySet());
    }

    byte[] rename(byte[] classFile) {
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(classFile).accept(new ClassRemapper(writer, this), 0);
        return writer.toByteArray();
    }

    /** Throws unless the table has exactly the members of Minecraft that the renamed classes use. */
    void requireExactTable() {
        List<String> faults = new ArrayList<>();
        missing.forEach(member -> faults.add("no row for " + member));
        unused.forEach(member -> faults.add("nothing uses the row for " + member));
        if (!faults.isEmpty()) {
            throw new IllegalStateException("The table of Forge's names has " + String.join(";\n", faults));
        }
    }

    @Override
    public String mapMethodName(String owner, String name, String descriptor) {
        return name.startsWith("<") ? name : mapFieldName(owner, name, descriptor);
    }

    @Override
    public String mapFieldName(String owner, String name, String descriptor) {
        String lacking = null;
        for (ClassNode type : ancestors(owner)) {
            String member = String.join(" ", type.name, name, descriptor);
            if (rows.containsKey(member)) {
                unused.remove(member);
                return rows.get(member);
            }
            if (type.name.startsWith("net/minecraft/") && declares(type, name, descriptor)) {
                lacking = member;
            }
        }
        if (lacking != null) {
            missing.add(lacking);
        }
        return name;
    }

    private static boolean declares(ClassNode type, String name, String descriptor) {
        return type.methods.stream().anyMatch(method -> method.name.equals(name) && method.desc.equals(descriptor))
                || type.fields.stream().anyMatch(field -> field.name.equals(name) && field.desc.equals(descriptor));
    }

    /** The type itself comes first. The JDK's types and arrays have no rows, and are left out. */
    private List<ClassNode> ancestors(String name) {
        if (!ancestry.containsKey(name)) {
            List<ClassNode> found = new ArrayList<>();
            ClassNode type = name.matches("(java|javax|com/sun)/.*|\\[.*") ? null : read(name);
            if (type != null) {
                found.add(type);
                Stream.concat(Stream.of(type.superName), type.interfaces.stream())
                        .forEach(parent -> found.addAll(ancestors(parent)));
            }
            ancestry.put(name, found);
        }
        return ancestry.get(name);
    }

    private static ClassNode read(String name) {
        try (InputStream in = Renamer.class.getResourceAsStream("/" + name + ".class")) {
            if (in == null) {
                throw new IllegalStateException(name + " is not on the class path");
            }
            ClassNode type = new ClassNode();
            new ClassReader(in).accept(type, ClassReader.SKIP_CODE);
            return type;
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
