package branchmark.runner;

import branchmark.shared.Driver;
import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Decides what stays loaded between runs. The JUnit Platform is slow to load and finds a project's classes through
 * the context loader, so it stays. JUnit 4 and other libraries look in their own loader, so they are loaded anew with
 * the project.
 */
final class Framework {
    private static final Pattern KEPT = Pattern.compile("org/(junit/(platform|jupiter)|opentest4j|apiguardian)/.*");
    private static final Pattern NEEDS_JUNIT_4 = Pattern.compile("org/junit/(vintage|jupiter/migrationsupport)/.*");

    private final List<String> kept = new ArrayList<>();
    private final String driverFolder;
    private final String driverName;
    private final URLClassLoader loader;

    Framework(List<String> libraries, String driverFolder) throws IOException {
        this.driverFolder = driverFolder;
        boolean platform = new File(driverFolder, "branchmark/drivers/PlatformDriver.class").exists();
        driverName = platform ? "branchmark.drivers.PlatformDriver" : "branchmark.drivers.JUnit4Driver";
        boolean separable = platform;
        for (String library : libraries) {
            separable &= sort(library);
        }
        if (separable) {
            kept.add(driverFolder);
        } else {
            kept.clear();
        }
        loader = new ProjectLoader(urls(kept), new SharedOnly());
    }

    /** Keeps a jar of the Platform. Returns false for one that ties the Platform to JUnit 4. */
    private boolean sort(String library) throws IOException {
        try (ZipFile jar = new ZipFile(library)) {
            for (Enumeration<? extends ZipEntry> entries = jar.entries(); entries.hasMoreElements(); ) {
                String name = entries.nextElement().getName();
                if (!name.endsWith(".class") || name.endsWith("module-info.class") || name.startsWith("META-INF/")) {
                    continue;
                }
                if (NEEDS_JUNIT_4.matcher(name).matches()) {
                    return false;
                }
                if (!KEPT.matcher(name).matches()) {
                    return true;
                }
                if (!kept.contains(library)) {
                    kept.add(library);
                }
            }
        }
        return true;
    }

    ProjectLoader loaderFor(List<String> classpath) throws MalformedURLException {
        List<String> own = new ArrayList<>(classpath);
        own.add(driverFolder);
        own.removeAll(kept);
        System.setProperty("java.class.path", String.join(File.pathSeparator, classpath));
        return new ProjectLoader(urls(own), loader);
    }

    Driver driverIn(ClassLoader project) throws ReflectiveOperationException {
        return project.loadClass(driverName).asSubclass(Driver.class).getConstructor().newInstance();
    }

    private static URL[] urls(List<String> paths) throws MalformedURLException {
        URL[] urls = new URL[paths.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(paths.get(i)).toURI().toURL();
        }
        return urls;
    }

    /** Gives tests the JDK, and of Branchmark only what drivers and probes call. */
    private static final class SharedOnly extends ClassLoader {
        SharedOnly() {
            super(getPlatformClassLoader());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.startsWith("branchmark.shared.")) {
                return getSystemClassLoader().loadClass(name);
            }
            throw new ClassNotFoundException(name);
        }
    }
}
