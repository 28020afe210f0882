package branchmark.shared;

/** One generation of JUnit. A driver is compiled and loaded with the project's own version of it. */
public interface Driver {
    /** Runs a class's tests, or only `test`, which is a name that `Listener.started` was given. */
    void run(Class<?> testClass, String test, Listener listener);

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
