package branchmark.drivers;

import branchmark.shared.Driver;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import junit.framework.TestCase;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** JUnit 4, which also runs tests in the style of JUnit 3. */
public final class JUnit4Driver implements Driver {
    @Override
    public void run(Class<?> testClass, String test, Set<String> skipped, Listener listener) {
        if (Modifier.isAbstract(testClass.getModifiers())) {
            return;
        }
        JUnitCore core = new JUnitCore();
        core.addListener(new Relay(listener));
        Request request = Request.aClass(testClass);
        boolean runsAll = test == null && skipped.isEmpty();
        core.run(runsAll ? request : request.filterWith(new Choice(test, skipped, listener)));
    }

    @Override
    public boolean canRun(Class<?> type) {
        // A runner such as `Enclosed` runs the nested classes itself.
        RunWith outer = type.getEnclosingClass() == null ? null : type.getEnclosingClass().getAnnotation(RunWith.class);
        if (outer != null && outer.value().getSimpleName().equals("Enclosed")) {
            return false;
        }
        if (type.isAnnotationPresent(RunWith.class) || TestCase.class.isAssignableFrom(type)) {
            return true;
        }
        return Arrays.stream(type.getMethods()).anyMatch(method -> method.isAnnotationPresent(Test.class));
    }

    private static String nameOf(Description description) {
        String method = description.getMethodName();
        return description.getClassName() + "#" + (method == null ? "" : method.split("[\\[(]", -1)[0]);
    }

    private static final class Choice extends Filter {
        private final String test;
        private final Set<String> skipped;
        private final Set<String> counted = new HashSet<>();
        private final Listener listener;

        Choice(String test, Set<String> skipped, Listener listener) {
            this.test = test;
            this.skipped = skipped;
            this.listener = listener;
        }

        @Override
        public boolean shouldRun(Description description) {
            for (Description child : description.getChildren()) {
                if (shouldRun(child)) {
                    return true;
                }
            }
            String name = nameOf(description);
            if (test != null) {
                return name.equals(test);
            }
            if (skipped.contains(name) && counted.add(name)) {
                listener.skipped();
            }
            return description.isTest() && !skipped.contains(name);
        }

        @Override
        public String describe() {
            return String.valueOf(test);
        }
    }

    private static final class Relay extends RunListener {
        private final Listener listener;
        private boolean passing;

        Relay(Listener listener) {
            this.listener = listener;
        }

        @Override
        public void testStarted(Description description) {
            passing = true;
            listener.started(nameOf(description));
        }

        @Override
        public void testFailure(Failure failure) {
            passing = false;
            listener.failed(nameOf(failure.getDescription()), failure.getException());
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            passing = false;
            listener.skipped();
        }

        @Override
        public void testIgnored(Description description) {
            listener.skipped();
        }

        @Override
        public void testFinished(Description description) {
            if (passing) {
                listener.passed(nameOf(description));
            }
        }
    }
}
