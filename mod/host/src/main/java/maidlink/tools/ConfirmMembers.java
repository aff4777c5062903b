package maidlink.tools;

import com.sun.source.util.JavacTask;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;
import javax.tools.ToolProvider;

/**
 * Holds game-members.txt to the real source of the game's open parts. It only reads their declarations.
 *
 * <p>Arguments: the list, and a source path. Each line is printed after one word: {@code source} or {@code library} if
 * it was found there, {@code stub} if only our own stub could answer, and {@code WRONG} otherwise.
 */
public final class ConfirmMembers {
    private static final Pattern LIBRARIES = Pattern.compile("net/neoforged/bus/.*|com/google/.*|org/apache/.*");

    private final Elements elements;
    private final Types types;
    private final List<Path> roots;

    private ConfirmMembers(String sourcePath) {
        List<String> options =
                List.of("-proc:none", "-Xprefer:source", "-encoding", "UTF-8", "-sourcepath", sourcePath);
        JavacTask task = (JavacTask) ToolProvider.getSystemJavaCompiler()
                .getTask(Writer.nullWriter(), null, diagnostic -> {}, options, null, null);
        elements = task.getElements();
        types = task.getTypes();
        roots = Stream.of(sourcePath.split(File.pathSeparator)).map(Path::of).toList();
    }

    public static void main(String[] arguments) throws IOException {
        ConfirmMembers sources = new ConfirmMembers(arguments[1]);
        for (String line : Files.readAllLines(Path.of(arguments[0]))) {
            if (!line.isBlank() && !line.startsWith("#") && !line.startsWith("extra ")) {
                Element found = sources.find(line.split(" "));
                System.out.println((found == null ? "WRONG" : sources.origin(found)) + " " + line);
            }
        }
    }

    /** The declaration that makes a line true, or null. */
    private Element find(String[] words) {
        TypeElement owner = type(words[1]);
        if (owner == null || !owner.getModifiers().contains(Modifier.PUBLIC)) {
            return null;
        }
        return switch (words[0]) {
            case "class", "interface" -> owner.getKind().isInterface() == words[0].equals("interface") ? owner : null;
            case "subtype" -> ancestors(owner).contains(type(words[2])) ? owner : null;
            case "extendable" -> owner.getModifiers().contains(Modifier.FINAL) ? null : owner;
            case "new" -> member(List.of(owner), words[0], "<init>", words[2]);
            default -> member(ancestors(owner), words[0], words[2], words[3]);
        };
    }

    private Element member(List<TypeElement> owners, String kind, String name, String descriptor) {
        boolean mayBeFinal = !kind.equals("overridable") && !kind.equals("writable-field");
        return owners.stream()
                .flatMap(owner -> owner.getEnclosedElements().stream())
                .filter(member -> member.getSimpleName().contentEquals(name)
                        && descriptor(member).equals(descriptor))
                .filter(member -> member.getModifiers().contains(Modifier.PUBLIC))
                .filter(member -> member.getModifiers().contains(Modifier.STATIC) == kind.startsWith("static"))
                .filter(member -> mayBeFinal || !member.getModifiers().contains(Modifier.FINAL))
                .findFirst()
                .orElse(null);
    }

    /** The type itself comes first. */
    private List<TypeElement> ancestors(TypeElement type) {
        List<TypeElement> found = new ArrayList<>(List.of(type));
        Stream.concat(Stream.of(type.getSuperclass()), type.getInterfaces().stream())
                .filter(parent -> parent.getKind() == TypeKind.DECLARED)
                .forEach(parent -> found.addAll(ancestors((TypeElement) types.asElement(parent))));
        return found;
    }

    private TypeElement type(String name) {
        return elements.getTypeElement(name.replace('/', '.').replace('$', '.'));
    }

    private String descriptor(Element member) {
        if (member instanceof ExecutableElement method) {
            String parameters =
                    method.getParameters().stream().map(this::descriptor).collect(Collectors.joining());
            return "(" + parameters + ")" + descriptor(method.getReturnType());
        }
        return member.getKind() == ElementKind.RECORD_COMPONENT ? "" : descriptor(member.asType());
    }

    private String descriptor(TypeMirror type) {
        TypeMirror erased = type.getKind() == TypeKind.VOID ? type : types.erasure(type);
        return switch (erased.getKind()) {
            case DECLARED -> "L" + name((TypeElement) types.asElement(erased)) + ";";
            case ARRAY -> "[" + descriptor(((ArrayType) erased).getComponentType());
            case BOOLEAN -> "Z";
            case LONG -> "J";
            case ERROR -> "?";
            default -> erased.getKind().name().substring(0, 1);
        };
    }

    private String name(TypeElement type) {
        return elements.getBinaryName(type).toString().replace('.', '/');
    }

    private String origin(Element found) {
        String owner = name((TypeElement) (found instanceof TypeElement ? found : found.getEnclosingElement()));
        if (roots.stream().anyMatch(root -> Files.exists(root.resolve(owner.split("\\$")[0] + ".java")))) {
            return "source";
        }
        return LIBRARIES.matcher(owner).matches() ? "library" : "stub";
    }
}
