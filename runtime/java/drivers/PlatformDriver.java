package branchmark.drivers;

import branchmark.shared.Driver;
import java.util.Optional;
import java.util.Set;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The JUnit Platform, with whatever engines the project has. */
public final class PlatformDriver implements Driver {
    private final Launcher launcher = LauncherFactory.create();

    @Override
    public void run(Class<?> testClass, String test, Set<String> skipped, Listener listener) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(testClass))
                // Functions are credited to the test that is running, so only one may be.
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                // A limit on the wall clock would let the machine's load decide a result.
                .configurationParameter("junit.jupiter.execution.timeout.mode", "disabled");
        if (test != null) {
            request.filters((PostDiscoveryFilter) found -> FilterResult.includedIf(isPartOf(found, test)));
        }
        if (!skipped.isEmpty()) {
            request.filters((PostDiscoveryFilter) found -> {
                boolean isSkipped = skipped.contains(methodOf(found.getSource()));
                if (isSkipped) {
                    listener.skipped();
                }
                return FilterResult.includedIf(!isSkipped);
            });
        }
        launcher.execute(request.build(), new Relay(testClass, listener));
    }

    /** The engines pass over a class that has no tests. */
    @Override
    public boolean canRun(Class<?> type) {
        return true;
    }

    private static boolean isPartOf(TestDescriptor found, String test) {
        return test.equals(methodOf(found.getSource()))
                || found.getParent().map(parent -> isPartOf(parent, test)).orElse(false);
    }

    private static String methodOf(Optional<TestSource> source) {
        if (!(source.orElse(null) instanceof MethodSource)) {
            return null;
        }
        MethodSource method = (MethodSource) source.get();
        return method.getClassName() + "#" + method.getMethodName();
    }

    private static final class Relay implements TestExecutionListener {
        private final Class<?> testClass;
        private final Listener listener;
        private TestPlan plan;

        Relay(Class<?> testClass, Listener listener) {
            this.testClass = testClass;
            this.listener = listener;
        }

        @Override
        public void testPlanExecutionStarted(TestPlan started) {
            plan = started;
        }

        @Override
        public void executionStarted(TestIdentifier identifier) {
            if (identifier.isTest()) {
                listener.started(nameOf(identifier));
            }
        }

        @Override
        public void executionSkipped(TestIdentifier identifier, String reason) {
            listener.skipped();
        }

        @Override
        public void executionFinished(TestIdentifier identifier, TestExecutionResult result) {
            if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                listener.failed(nameOf(identifier), result.getThrowable().orElseGet(AssertionError::new));
            } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                listener.skipped();
            } else if (identifier.isTest()) {
                listener.passed(nameOf(identifier));
            }
        }

        private String nameOf(TestIdentifier identifier) {
            String method = methodOf(identifier.getSource());
            if (method != null) {
                return method;
            }
            if (identifier.getSource().orElse(null) instanceof ClassSource) {
                return ((ClassSource) identifier.getSource().get()).getClassName() + "#";
            }
            return plan.getParent(identifier).map(this::nameOf).orElse(testClass.getName() + "#");
        }
    }
}
