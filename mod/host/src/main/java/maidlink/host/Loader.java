package maidlink.host;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import net.neoforged.fml.common.Mod;

/** Loads mods as the loaders do: a jar's metadata names the mod, and an annotation marks the class to make. */
final class Loader {
    private Loader() {}

    static void loadMods(Path folder) throws IOException, ReflectiveOperationException {
        try (Stream<Path> files = Files.list(Files.createDirectories(folder))) {
            for (Path jar : files.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .toList()) {
                load(jar);
            }
        }
    }

    private static void load(Path file) throws IOException, ReflectiveOperationException {
        ClassLoader loader = new URLClassLoader(new URL[] {file.toUri().toURL()}, Loader.class.getClassLoader());
        try (JarFile jar = new JarFile(file.toFile())) {
            if (jar.stream().noneMatch(entry -> entry.getName().endsWith(".class"))) {
                return; // A placeholder, such as one for TLM, whose classes this host has itself.
            }
            for (String needed : Flavour.metadata()) {
                if (jar.getEntry(needed) == null) {
                    System.out.println(file + " has no " + needed + ", so it is not a mod for this loader");
                    System.exit(1);
                }
            }
            String metadata = new String(
                    jar.getInputStream(jar.getEntry(Flavour.metadata().get(0))).readAllBytes(), StandardCharsets.UTF_8);
            for (JarEntry entry : Collections.list(jar.entries())) {
                // Like them, this reads the bytes, so that no other class of the mod is loaded.
                byte[] bytes = jar.getInputStream(entry).readAllBytes();
                if (entry.getName().endsWith(".class")
                        && new String(bytes, StandardCharsets.ISO_8859_1).contains(Mod.class.descriptorString())) {
                    Class<?> main = loader.loadClass(
                            entry.getName().replace(".class", "").replace('/', '.'));
                    String id = main.getAnnotation(Mod.class).value();
                    if (!metadata.contains("modId = \"" + id + "\"") || main.getConstructors().length != 1) {
                        throw new IllegalStateException(id + " needs its metadata, and exactly one public constructor");
                    }
                    main.getConstructor().newInstance();
                    System.out.println("loaded " + file.getFileName());
                }
            }
        }
    }
}
