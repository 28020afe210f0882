package branchmark.runner;

import branchmark.shared.Driver;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What stays loaded between runs. The JUnit Platform is slow to load and finds a project's classes through the context
 * loader, so it can stay. JUnit 4 and other libraries look in their own loader, so they are loaded anew with the project.
 */
final class Framework extends ClassLoader {
    static {
        registerAsParallelCapable();
    }

    // Asking for a loader would call a test's security manager, which may itself need a class loaded.
    private final ClassLoader jdk = getPlatformClassLoader();
    private final ClassLoader system = getSystemClassLoader();
    private final Set<String> jdkPackages = new HashSet<>();
    /** The packages that the JVM's own loader supplies: what drivers and probes call, and those that stay. */
    private final Set<String> kept = new HashSet<>(List.of("branchmark.shared"));
    private final String driverFolder;
    private final String driverName;

    Framework(List<String> keptPackages, String driverFolder) {
        super(getPlatformClassLoader());
        this.driverFolder = driverFolder;
        kept.addAll(keptPackages);
        for (Module module : ModuleLayer.boot().modules()) {
            jdkPackages.addAll(module.getPackages());
        }
        boolean platform = new File(driverFolder, "branchmark/drivers/PlatformDriver.class").exists();
        driverName = platform ? "branchmark.drivers.PlatformDriver" : "branchmark.drivers.JUnit4Driver";
    }

    /** Whether a class is looked for here before it is looked for in the project. */
    boolean comesFirst(String name) {
        String owner = packageOf(name);
        return jdkPackages.contains(owner) || kept.contains(owner);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        return (kept.contains(packageOf(name)) ? system : jdk).loadClass(name);
    }

    private static String packageOf(String name) {
        return name.substring(0, Math.max(0, name.lastIndexOf('.')));
    }

    ProjectLoader loaderFor(List<String> classpath) throws MalformedURLException {
        URL[] urls = new URL[classpath.size() + 1];
        for (int i = 0; i < classpath.size(); i++) {
            urls[i] = new File(classpath.get(i)).toURI().toURL();
        }
        urls[classpath.size()] = new File(driverFolder).toURI().toURL();
        return new ProjectLoader(urls, this);
    }

    Driver driverIn(ClassLoader project) throws ReflectiveOperationException {
        return project.loadClass(driverName).asSubclass(Driver.class).getConstructor().newInstance();
    }
}
