package branchmark.shared;

import java.util.Set;

/** One generation of JUnit. A driver is compiled and loaded with the project's own version of it. */
public interface Driver {
    /** Runs a class's tests but for the `skipped` ones, or only `test`. Names are those that a listener is given. */
    void run(Class<?> testClass, String test, Set<String> skipped, Listener listener);

    /** Whether a class that may be only a helper can be given to `run`. */
    boolean canRun(Class<?> type);

    /** A test is named `CLASS#METHOD`. The runs of a method with parameters share a name. */
    interface Listener {
        void started(String test);

        void passed(String test);

        /** A test or a class was disabled, or gave up on an assumption. */
        void skipped();

        /** Also for a class whose set-up failed, without `started`. */
        void failed(String test, Throwable failure);
    }
}
