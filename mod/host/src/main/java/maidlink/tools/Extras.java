package maidlink.tools;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Opcodes;

/** Parts a jar's classes by the glue's annotation {@code Extra.Part}. */
final class Extras {
    private final List<ClassReader> classes;
    /** The extra of each marked class. */
    private final Map<String, String> marked = new HashMap<>();

    Extras(List<ClassReader> classes) {
        this.classes = classes;
        classes.forEach(each -> each.accept(new Scan(each.getClassName()), ClassReader.SKIP_CODE));
    }

    Set<String> names() {
        return new TreeSet<>(marked.values());
    }

    /** The classes of no extra, and those of this one, which may be null. */
    List<ClassReader> coreAnd(String extra) {
        return classes.stream()
                .filter(each -> {
                    String own = marked.get(each.getClassName().split("\\$")[0]);
                    return own == null || own.equals(extra);
                })
                .toList();
    }

    private final class Scan extends ClassVisitor {
        private final String type;

        Scan(String type) {
            super(Opcodes.ASM9);
            this.type = type;
        }

        @Override
        public AnnotationVisitor visitAnnotation(String annotation, boolean visible) {
            if (!annotation.equals("Lmaidlink/tlm/Extra$Part;")) {
                return null;
            }
            return new AnnotationVisitor(Opcodes.ASM9) {
                @Override
                public void visitEnum(String name, String descriptor, String extra) {
                    marked.put(type, extra);
                }
            };
        }
    }
}
