package branchmark.compiler;

import branchmark.shared.Folders;
import branchmark.shared.Request;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

final class Javac {
    static final Path PROJECT = Path.of("/project");
    private static final Path EDITED = Path.of("/tmp/edited");
    private static final Path REPLACED = Path.of("/tmp/replaced");
    private static final Path OUT = Path.of("/tmp/out");
    private static final Path GENERATED = Path.of("/tmp/generated");
    private static final int MAX_DIAGNOSTICS = 16_000;
    private static final Pattern MESSAGE_START = Pattern.compile("^(?:\\S.*?: )??(error|warning|Note): ");

    final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    /** A file manager keeps its jars open and indexed, and remembers the options that it has seen. */
    private final Map<List<String>, StandardJavaFileManager> managers = new HashMap<>();
    private final Map<StandardJavaFileManager, JdkListings> listings = new HashMap<>();

    /**
     * Compiles `files` of the project and `edited` ones, against `replaced` classes and then the classpath, as if the
     * classes named in `without` were not there.
     */
    Map<String, ?> compile(Request request) throws IOException {
        List<String> options = new ArrayList<>(request.texts("options"));
        options.add("-implicit:none");
        StandardJavaFileManager manager = managerFor(request, options);
        List<Path> sources = write(EDITED, request.files("edited"), "");
        request.texts("files").forEach(file -> sources.add(PROJECT.resolve(file)));
        Map<String, byte[]> replaced = request.files("replaced");
        write(REPLACED, replaced, ".class");
        Folders.empty(OUT);
        Folders.empty(GENERATED);

        Set<String> without = new HashSet<>(request.texts("without"));
        without.removeAll(replaced.keySet());
        Watcher watcher = new Watcher(manager, listings.computeIfAbsent(manager, JdkListings::new), without);
        StringWriter log = new StringWriter();
        Iterable<? extends JavaFileObject> units = manager.getJavaFileObjects(sources.toArray(new Path[0]));
        try {
            if (!task(log, watcher, options, units).call()) {
                boolean overflowed = log.toString().lines().anyMatch(StackOverflowError.class.getName()::equals);
                String text = overflowed ? tooDeep(task(log, watcher, options, units)) : log.toString();
                return Map.of("diagnostics", errorsFirst(text.replace(EDITED + "/", "").replace(PROJECT + "/", "")));
            }
        } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
            return Map.of("diagnostics", "javac failed: " + failure, "broken", true);
        }
        return Map.of("outputs", outputs(watcher, request.text("baseline")));
    }

    private JavacTask task(
            StringWriter log, Watcher files, List<String> options, Iterable<? extends JavaFileObject> units) {
        JavacTask task = (JavacTask) compiler.getTask(log, files, null, options, null, units);
        task.setLocale(Locale.ROOT);
        return task;
    }

    /** Compiles again to learn which file it was. A listener slows every compilation, so the first try has none. */
    private static String tooDeep(JavacTask task) {
        CurrentFile current = new CurrentFile();
        task.addTaskListener(current);
        task.call();
        return current.name + ": error: the code nests too deeply for javac, even with a stack of 16 MB";
    }

    /** javac does not say which file it was working on when it failed. */
    private static final class CurrentFile implements TaskListener {
        String name = "";

        @Override
        public void started(TaskEvent event) {
            if (event.getSourceFile() != null) {
                name = event.getSourceFile().getName();
            }
        }
    }

    /** A long log is cut, and only the start of one may be shown, so its warnings go last. */
    private static String errorsFirst(String log) {
        StringBuilder errors = new StringBuilder();
        StringBuilder warnings = new StringBuilder();
        StringBuilder current = errors;
        for (String line : log.split("\n")) {
            Matcher start = MESSAGE_START.matcher(line);
            if (start.find()) {
                current = start.group(1).equals("error") ? errors : warnings;
            }
            current.append(line).append('\n');
        }
        String text = errors.append(warnings).toString();
        return text.length() > MAX_DIAGNOSTICS ? text.substring(0, MAX_DIAGNOSTICS) + "\n[cut]" : text;
    }

    private StandardJavaFileManager managerFor(Request request, List<String> options) throws IOException {
        List<String> key = new ArrayList<>(options);
        key.addAll(request.texts("classpath"));
        if (request.has("processorPath")) {
            key.addAll(request.texts("processorPath"));
        }
        if (managers.containsKey(key)) {
            return managers.get(key);
        }
        StandardJavaFileManager manager = compiler.getStandardFileManager(null, Locale.ROOT, null);
        List<Path> classpath = paths(request.texts("classpath"));
        classpath.add(0, Files.createDirectories(REPLACED));
        manager.setLocationFromPaths(StandardLocation.CLASS_PATH, classpath);
        manager.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of());
        manager.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(Files.createDirectories(OUT)));
        manager.setLocationFromPaths(StandardLocation.SOURCE_OUTPUT, List.of(Files.createDirectories(GENERATED)));
        if (request.has("processorPath")) {
            List<Path> processors = paths(request.texts("processorPath"));
            manager.setLocationFromPaths(StandardLocation.ANNOTATION_PROCESSOR_PATH, processors);
        }
        managers.put(key, manager);
        return manager;
    }

    private static List<Path> paths(List<String> names) {
        return names.stream().map(Path::of).collect(Collectors.toCollection(ArrayList::new));
    }

    private static List<Path> write(Path dir, Map<String, byte[]> files, String suffix) throws IOException {
        Folders.empty(dir);
        List<Path> written = new ArrayList<>();
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            Path path = dir.resolve(file.getKey() + suffix);
            Files.createDirectories(path.getParent());
            written.add(Files.write(path, file.getValue()));
        }
        return written;
    }

    /** Each with its source, unless a processor made it, and with how it differs from its namesake in `baseline`. */
    private static List<Map<String, Object>> outputs(Watcher watcher, String baseline) throws IOException {
        List<Map<String, Object>> outputs = new ArrayList<>();
        try (Stream<Path> walk = Files.walk(OUT)) {
            for (Path file : walk.filter(Files::isRegularFile).sorted().collect(Collectors.toList())) {
                String path = OUT.relativize(file).toString();
                byte[] bytes = Files.readAllBytes(file);
                Map<String, Object> output = new LinkedHashMap<>(Map.of("path", path, "bytes", bytes));
                if (watcher.sources.containsKey(path)) {
                    output.put("source", watcher.sources.get(path));
                }
                if (baseline != null && path.endsWith(".class") && Files.exists(Path.of(baseline, path))) {
                    output.put("changes", Members.changes(Files.readAllBytes(Path.of(baseline, path)), bytes));
                }
                outputs.add(output);
            }
        }
        return outputs;
    }

    private static final class Watcher extends ForwardingJavaFileManager<StandardJavaFileManager> {
        final Map<String, String> sources = new HashMap<>();
        private final JdkListings jdk;
        private final Set<String> without;

        Watcher(StandardJavaFileManager manager, JdkListings jdk, Set<String> without) {
            super(manager);
            this.jdk = jdk;
            this.without = without;
        }

        @Override
        public Iterable<JavaFileObject> list(
                Location location, String name, Set<JavaFileObject.Kind> kinds, boolean deep) throws IOException {
            if (!deep && JdkListings.covers(location)) {
                return jdk.list(location, name, kinds);
            }
            Iterable<JavaFileObject> all = super.list(location, name, kinds, deep);
            if (without.isEmpty() || location != StandardLocation.CLASS_PATH) {
                return all;
            }
            List<JavaFileObject> shown = new ArrayList<>();
            for (JavaFileObject file : all) {
                if (!without.contains(inferBinaryName(location, file).replace('.', '/'))) {
                    shown.add(file);
                }
            }
            return shown;
        }

        @Override
        public String inferBinaryName(Location location, JavaFileObject file) {
            return jdk.binaryName(location, file);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(
                Location location, String name, JavaFileObject.Kind kind, FileObject sibling) throws IOException {
            if (sibling != null && kind == JavaFileObject.Kind.CLASS) {
                Path source = Path.of(sibling.toUri());
                for (Path root : List.of(EDITED, PROJECT)) {
                    if (source.startsWith(root)) {
                        sources.put(name.replace('.', '/') + ".class", root.relativize(source).toString());
                    }
                }
            }
            return super.getJavaFileForOutput(location, name, kind, sibling);
        }
    }
}
