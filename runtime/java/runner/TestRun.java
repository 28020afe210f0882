package branchmark.runner;

import branchmark.shared.Driver;
import branchmark.shared.Probe;
import branchmark.shared.Request;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs the classes of one request, and keeps JUnit's own record of each test. */
final class TestRun implements Runnable, Driver.Listener {
    private final Request request;
    private final Framework framework;
    private final ClassLoader loader;
    private final int functions;
    private final Set<Integer> entered = new LinkedHashSet<>();
    private final List<Map<String, Object>> results = new ArrayList<>();
    private final Map<String, Test> tests = new LinkedHashMap<>();
    private Test current;
    private int skipped;
    private String fatal = "The test's thread died.";

    TestRun(Request request, Framework framework, ClassLoader loader) {
        this.request = request;
        this.framework = framework;
        this.loader = loader;
        functions = request.number("functions");
    }

    @Override
    public void run() {
        Probe.restart(functions);
        try {
            Driver driver = framework.driverIn(loader);
            for (String name : request.texts("testClasses")) {
                runClass(driver, name);
            }
            fatal = null;
        } catch (ReflectiveOperationException | RuntimeException | Error failure) {
            fatal = failure.toString();
        }
    }

    private void runClass(Driver driver, String name) {
        try {
            runWithNested(driver, Class.forName(name, false, loader));
        } catch (ClassNotFoundException absent) {
            return;
        } catch (LinkageError | RuntimeException failure) {
            failed(name + "#", failure);
        }
        switchTo(null);
        for (Map.Entry<String, Test> entry : tests.entrySet()) {
            Test test = entry.getValue();
            if (test.failure == null && !test.passed) {
                continue;
            }
            Map<String, Object> result = new HashMap<>();
            result.put("selected", name);
            result.put("name", entry.getKey());
            result.put("entered", test.entered);
            if (test.failure != null) {
                result.put("failure", test.failure);
                result.put("declaredIn", declaringClasses(entry.getKey()));
            }
            results.add(result);
        }
        tests.clear();
    }

    private void runWithNested(Driver driver, Class<?> type) {
        if (type.getEnclosingClass() == null || driver.canRun(type)) {
            driver.run(type, request.text("only"), new HashSet<>(request.texts("skipped")), this);
        }
        if (!request.has("runsNested")) {
            return;
        }
        for (Class<?> nested : type.getDeclaredClasses()) {
            if (Modifier.isStatic(nested.getModifiers())) {
                runWithNested(driver, nested);
            }
        }
    }

    @Override
    public synchronized void started(String name) {
        switchTo(testNamed(name));
    }

    @Override
    public synchronized void passed(String name) {
        testNamed(name).passed = true;
        switchTo(null);
    }

    @Override
    public synchronized void skipped() {
        skipped++;
    }

    @Override
    public synchronized void failed(String name, Throwable failure) {
        if (!Failures.meansNoTests(name, failure) && testNamed(name).failure == null) {
            testNamed(name).failure = Failures.describe(failure);
        }
        switchTo(null);
    }

    private Test testNamed(String name) {
        return tests.computeIfAbsent(name, absent -> new Test());
    }

    private void switchTo(Test next) {
        List<Integer> since = Probe.restart(functions);
        entered.addAll(since);
        if (current != null) {
            current.entered.addAll(since);
        }
        current = next;
    }

    /** The test's class, and those above it that hold its method. */
    private Set<String> declaringClasses(String test) {
        String[] parts = test.split("#", 2);
        Set<String> found = new LinkedHashSet<>(List.of(parts[0]));
        String method = parts[1].substring(parts[1].lastIndexOf('.') + 1);
        try {
            addDeclaring(Class.forName(parts[0], false, loader), method, found);
        } catch (ClassNotFoundException | LinkageError unknown) {
            return found;
        }
        return found;
    }

    private static void addDeclaring(Class<?> type, String method, Set<String> found) {
        if (type == null) {
            return;
        }
        for (Method declared : type.getDeclaredMethods()) {
            if (declared.getName().equals(method)) {
                found.add(type.getName());
            }
        }
        addDeclaring(type.getSuperclass(), method, found);
        for (Class<?> implemented : type.getInterfaces()) {
            addDeclaring(implemented, method, found);
        }
    }

    Map<String, Object> result() {
        if (fatal != null) {
            return Map.of("ended", "crashed", "reason", fatal);
        }
        return Map.of("ended", "finished", "tests", results, "entered", entered, "skipped", skipped);
    }

    private static final class Test {
        final Set<Integer> entered = new LinkedHashSet<>();
        boolean passed;
        Map<String, Object> failure;
    }
}
