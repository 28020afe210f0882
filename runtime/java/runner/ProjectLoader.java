package branchmark.runner;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.Arrays;
import java.util.Map;

/** Loads a project from its classpath, but for the classes that a request replaces. */
final class ProjectLoader extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    private Map<String, byte[]> replacements = Map.of();

    ProjectLoader(URL[] classpath, ClassLoader parent) {
        super(classpath, parent);
    }

    /** Defines these classes before any test runs, and leaves no class file behind for a test to read. */
    void defineAndWipe(Map<String, byte[]> classes) {
        replacements = classes;
        for (String name : classes.keySet()) {
            try {
                loadClass(name.replace('/', '.'));
            } catch (ClassNotFoundException | LinkageError | SecurityException unloadable) {
                // A test that needs the class meets the same error, unless a stale copy stands in for it.
                if (findResource(name + ".class") != null) {
                    throw new IllegalStateException("Cannot define " + name, unloadable);
                }
            }
        }
        for (byte[] bytes : classes.values()) {
            Arrays.fill(bytes, (byte) 0);
        }
        replacements = Map.of();
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        String path = name.replace('.', '/');
        byte[] bytes = TimeLimits.CLASSES.contains(path) ? withoutTimeLimits(path) : replacements.get(path);
        if (bytes == null) {
            return super.findClass(name);
        }
        return defineClass(name, bytes, 0, bytes.length, new CodeSource(originOf(path), (CodeSigner[]) null));
    }

    private byte[] withoutTimeLimits(String path) throws ClassNotFoundException {
        try (InputStream classFile = getResourceAsStream(path + ".class")) {
            return classFile == null ? null : TimeLimits.lifted(classFile);
        } catch (IOException unreadable) {
            throw new ClassNotFoundException(path, unreadable);
        }
    }

    /** Where the class would have come from. One that is only in memory seems to come from the tests' folder. */
    private URL originOf(String path) {
        URL file = findResource(path + ".class");
        for (URL entry : getURLs()) {
            if (file != null && file.toString().replaceFirst("^jar:", "").startsWith(entry.toString())) {
                return entry;
            }
        }
        return getURLs()[0];
    }
}
