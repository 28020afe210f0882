package branchmark.runner;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Loads a project from its classpath, but for the classes that a request replaces. */
final class ProjectLoader extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final Framework framework;
    private final Set<String> loaded = new LinkedHashSet<>();
    private Map<String, byte[]> replacements = Map.of();
    /** While classes are loaded ahead of a run, those that the run will replace must not be read from their files. */
    private Set<String> awaited = Set.of();

    ProjectLoader(URL[] classpath, Framework framework) {
        super(classpath, framework);
        this.framework = framework;
    }

    /** The classes that it has read from its classpath, in order. */
    Set<String> loaded() {
        synchronized (loaded) {
            return new LinkedHashSet<>(loaded);
        }
    }

    /** Loads and links a class, and does not initialise it. One that needs a class of `replaced` is left for the run. */
    void loadAhead(String name, Set<String> replaced) {
        awaited = replaced;
        try {
            loadClass(name).getFields();
        } catch (ClassNotFoundException | LinkageError | SecurityException notYet) {
            // The run asks for it again.
        } finally {
            awaited = Set.of();
        }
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

    /** A loader that lacks a class throws, which is slow. So the one that most likely has it is asked first. */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (framework.comesFirst(name)) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> known = findLoadedClass(name);
            try {
                return known == null ? findClass(name) : known;
            } catch (ClassNotFoundException absent) {
                // A mocking library adds classes to the JDK's own loader.
                return framework.loadClass(name);
            }
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        String path = name.replace('.', '/');
        if (awaited.contains(path)) {
            throw new ClassNotFoundException(name);
        }
        byte[] bytes = TimeLimits.CLASSES.contains(path) ? withoutTimeLimits(path) : replacements.get(path);
        if (bytes == null) {
            Class<?> found = super.findClass(name);
            synchronized (loaded) {
                loaded.add(name);
            }
            return found;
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
        int start = file != null && file.getProtocol().equals("jar") ? "jar:".length() : 0;
        for (URL entry : getURLs()) {
            if (file != null && file.toString().startsWith(entry.toString(), start)) {
                return entry;
            }
        }
        return getURLs()[0];
    }
}
