package branchmark.drivers;

import branchmark.shared.Driver;
import java.lang.reflect.Modifier;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** JUnit 4, which also runs tests in the style of JUnit 3. */
public final class JUnit4Driver implements Driver {
    @Override
    public void run(Class<?> testClass, String test, Listener listener) {
        if (Modifier.isAbstract(testClass.getModifiers())) {
            return;
        }
        JUnitCore core = new JUnitCore();
        core.addListener(new Relay(listener));
        Request request = Request.aClass(testClass);
        core.run(test == null ? request : request.filterWith(new Only(test)));
    }

    private static String nameOf(Description description) {
        String method = description.getMethodName();
        return description.getClassName() + "#" + (method == null ? "" : method.split("[\\[(]", -1)[0]);
    }

    private static final class Only extends Filter {
        private final String test;

        Only(String test) {
            this.test = test;
        }

        @Override
        public boolean shouldRun(Description description) {
            for (Description child : description.getChildren()) {
                if (shouldRun(child)) {
                    return true;
                }
            }
            return nameOf(description).equals(test);
        }

        @Override
        public String describe() {
            return test;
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
