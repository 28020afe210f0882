package branchmark.compiler;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileManager.Location;
import javax.tools.JavaFileObject;
import javax.tools.StandardLocation;

/** Remembers the classes in each of the JDK's packages. javac asks for thousands of them in every compilation. */
final class JdkListings {
    private final JavaFileManager manager;
    private final Map<List<?>, List<JavaFileObject>> packages = new HashMap<>();
    private final Map<JavaFileObject, String> binaryNames = new IdentityHashMap<>();

    JdkListings(JavaFileManager manager) {
        this.manager = manager;
    }

    static boolean covers(Location location) {
        return location == StandardLocation.PLATFORM_CLASS_PATH
                || location.getName().startsWith(StandardLocation.SYSTEM_MODULES.getName());
    }

    List<JavaFileObject> list(Location location, String name, Set<JavaFileObject.Kind> kinds) throws IOException {
        List<?> key = List.of(location.getName(), name, Set.copyOf(kinds));
        if (!packages.containsKey(key)) {
            List<JavaFileObject> files = new ArrayList<>();
            for (JavaFileObject file : manager.list(location, name, kinds, false)) {
                files.add(file);
                binaryNames.put(file, manager.inferBinaryName(location, file));
            }
            packages.put(key, files);
        }
        return packages.get(key);
    }

    String binaryName(Location location, JavaFileObject file) {
        String known = binaryNames.get(file);
        return known == null ? manager.inferBinaryName(location, file) : known;
    }
}
