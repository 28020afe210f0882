package branchmark.faults;

import branchmark.shared.Request;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** A harness in a class loader of its own, called as Jazzer calls it. */
final class Harness implements AutoCloseable {
    private static final String PROVIDER = SubjectLoader.JAZZER_API + "FuzzedDataProvider";
    private static final String JAZZERS_PROVIDER = "com.code_intelligence.jazzer.driver.FuzzedDataProviderImpl";

    /** The user's mistake. The message completes "The harness NAME ...". */
    static final class Unusable extends Exception {
        private static final long serialVersionUID = 1;

        Unusable(String problem) {
            super(problem);
        }
    }

    final SubjectLoader loader;
    private final String name;
    private final MethodHandle entry;
    /** Null where the harness takes bytes. */
    private final Method provide;
    private MethodHandle initializer;
    private volatile boolean ready;

    /** Runs none of the project's code. */
    Harness(Request subject) throws IOException, ReflectiveOperationException, Unusable {
        loader = new SubjectLoader(subject);
        name = subject.text("harness");
        List<Method> entries = new ArrayList<>();
        for (Method method : methods()) {
            if (!Modifier.isStatic(method.getModifiers())) {
                continue;
            }
            List<Class<?>> parameters = List.of(method.getParameterTypes());
            if (method.getName().equals("fuzzerTestOneInput")) {
                entries.add(method);
            } else if (method.getName().equals("fuzzerInitialize") && parameters.equals(List.of(String[].class))) {
                initializer = handleOf(method).bindTo(new String[0]);
            } else if (method.getName().equals("fuzzerInitialize") && parameters.isEmpty() && initializer == null) {
                initializer = handleOf(method);
            }
        }
        Class<?>[] taken = entries.size() == 1 ? entries.get(0).getParameterTypes() : new Class<?>[0];
        if (taken.length != 1 || taken[0] != byte[].class && !taken[0].getName().equals(PROVIDER)) {
            throw new Unusable("has no entry point. It needs exactly one public static method fuzzerTestOneInput,"
                    + " which takes a byte[] or a FuzzedDataProvider");
        }
        entry = handleOf(entries.get(0));
        boolean takesBytes = taken[0] == byte[].class;
        provide = takesBytes ? null : Class.forName(JAZZERS_PROVIDER).getMethod("withJavaData", byte[].class);
    }

    private Method[] methods() throws Unusable {
        try {
            return Class.forName(name, false, loader).getMethods();
        } catch (ClassNotFoundException | LinkageError failure) {
            throw new Unusable("cannot be loaded: " + failure);
        }
    }

    private static MethodHandle handleOf(Method method) throws IllegalAccessException {
        method.setAccessible(true);
        return MethodHandles.lookup().unreflect(method).asFixedArity();
    }

    /** What the entry point takes for this input. The caller closes it if it can be closed. */
    Object argumentFor(byte[] input) throws ReflectiveOperationException {
        return provide == null ? input : provide.invoke(null, (Object) input);
    }

    void call(Object argument) throws Throwable {
        if (!ready) {
            Class.forName(name, true, loader);
            if (initializer != null) {
                initializer.invoke();
            }
            ready = true;
        }
        entry.invoke(argument);
    }

    /** False until its initialisers have returned. */
    boolean isReady() {
        return ready;
    }

    @Override
    public void close() throws IOException {
        loader.close();
    }
}
