package branchmark.faults;

import branchmark.shared.Request;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Loads a project and its harness, and remembers whose each class is. */
final class SubjectLoader extends URLClassLoader {
    static final String JAZZER_API = "com.code_intelligence.jazzer.api.";

    static {
        registerAsParallelCapable();
    }

    private final Map<String, String> ownerOfEntry = new HashMap<>();
    private final Map<String, String> ownerOfClass = new ConcurrentHashMap<>();
    /** Those of a harness that lies among the project's own classes. */
    private final List<String> harnessClasses;

    SubjectLoader(Request subject) throws MalformedURLException {
        super(new URL[0], getPlatformClassLoader());
        harnessClasses = subject.texts("harnessClasses");
        for (Request entry : subject.list("classpath", Request.class)) {
            URL url = Path.of(entry.text("path")).toUri().toURL();
            addURL(url);
            ownerOfEntry.put(url.toString(), entry.text("owner"));
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (name.startsWith(JAZZER_API) || name.equals(Switch.class.getName())) {
            return Switch.class.getClassLoader().loadClass(name);
        }
        Class<?> found = super.findClass(name);
        String entry = found.getProtectionDomain().getCodeSource().getLocation().toString();
        ownerOfClass.put(name, harnessClasses.contains(name) ? "harness" : ownerOfEntry.getOrDefault(entry, "other"));
        return found;
    }

    /** The JDK's classes are in modules, and the loader of Jazzer's and ours has a name. */
    static boolean isForeign(StackTraceElement frame) {
        return frame.getModuleName() != null || frame.getClassLoaderName() != null;
    }

    String ownerOf(StackTraceElement frame) {
        return isForeign(frame) ? "other" : ownerOfClass.getOrDefault(frame.getClassName(), "other");
    }
}
