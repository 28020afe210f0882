import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.platform.engine.Filter;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Lists the tests that the JUnit Platform finds, without running any. `build/discovery.ts` describes the files. */
public final class PlatformTests {
    private final Launcher launcher = LauncherFactory.create();
    private final List<Filter<?>> filters = new ArrayList<>();
    private final Path folder;

    private PlatformTests(Path folder) throws IOException {
        this.folder = folder;
        addFilter("includeTags", TagFilter::includeTags);
        addFilter("excludeTags", TagFilter::excludeTags);
        addFilter("includeEngines", EngineFilter::includeEngines);
        addFilter("excludeEngines", EngineFilter::excludeEngines);
    }

    public static void main(String[] args) throws IOException {
        new PlatformTests(Path.of(args[0])).list();
        // A test class may have started a thread when it was loaded.
        Runtime.getRuntime().halt(0);
    }

    private void addFilter(String name, Function<List<String>, Filter<?>> create) throws IOException {
        List<String> values = Files.readAllLines(folder.resolve(name));
        if (!values.isEmpty()) {
            filters.add(create.apply(values));
        }
    }

    private void list() throws IOException {
        List<String> lines = new ArrayList<>();
        for (String name : Files.readAllLines(folder.resolve("classes"))) {
            try {
                Set<String> all = testsOf(name, List.of());
                Set<String> selected = filters.isEmpty() || all.isEmpty() ? all : testsOf(name, filters);
                all.forEach(test -> lines.add(String.join("\t", name, test, String.valueOf(selected.contains(test)))));
            } catch (RuntimeException | LinkageError error) {
                // The class counts as a test, so that its error is shown when it is run.
                lines.add(String.join("\t", name, name + "#", "true"));
            }
        }
        Files.write(folder.resolve("tests"), lines);
    }

    private Set<String> testsOf(String name, List<Filter<?>> chosen) {
        TestPlan plan = launcher.discover(LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(name))
                .filters(chosen.toArray(new Filter<?>[0]))
                .build());
        Set<String> tests = new LinkedHashSet<>();
        for (TestIdentifier engine : plan.getRoots()) {
            for (TestIdentifier found : plan.getDescendants(engine)) {
                TestSource source = found.getSource().orElse(null);
                if (source instanceof MethodSource) {
                    tests.add(((MethodSource) source).getClassName() + "#" + ((MethodSource) source).getMethodName());
                } else if (found.isTest()) {
                    tests.add(name + "#");
                }
            }
        }
        return tests;
    }
}
