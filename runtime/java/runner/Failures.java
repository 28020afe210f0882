package branchmark.runner;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;

/** Turns what a test threw into plain data. A throwable is the test's own object, so all of it is bounded. */
final class Failures {
    private static final int MAX_CAUSES = 8;
    private static final int MAX_FRAMES = 12;
    private static final int MAX_MESSAGE = 2000;
    private static final Pattern TIME_LIMIT = Pattern.compile("(timed out after|exceeded timeout of) \\d+ [\\w ]+$");

    private Failures() {}

    /** JUnit 3 and 4 report a class without tests as a test that fails. */
    static boolean meansNoTests(String test, Throwable failure) {
        String message = messageOf(failure);
        boolean synthetic = test.endsWith("#initializationError") || test.endsWith("#warning") || test.endsWith("#");
        return synthetic && (message.contains("No runnable methods") || message.startsWith("No tests found"));
    }

    static Map<String, Object> describe(Throwable failure) {
        List<Throwable> chain = new ArrayList<>();
        for (Throwable cause = failure; cause != null && chain.size() < MAX_CAUSES; cause = cause.getCause()) {
            chain.add(cause);
        }
        StringBuilder stack = new StringBuilder();
        for (Throwable cause : chain) {
            if (cause != failure) {
                stack.append("Caused by: ").append(cause.getClass().getName());
                stack.append(": ").append(messageOf(cause)).append('\n');
            }
            appendFrames(cause, stack);
        }
        return Map.of(
                "type", failure.getClass().getName(),
                "message", messageOf(failure),
                "stack", stack.toString(),
                "cause", classify(chain));
    }

    private static String classify(List<Throwable> chain) {
        for (Throwable cause : chain) {
            if (cause instanceof OutOfMemoryError) {
                return "memory";
            }
            if (isTimeLimit(cause)) {
                return "time";
            }
            if (cause instanceof LinkageError) {
                return "loading";
            }
        }
        Throwable root = chain.get(chain.size() - 1);
        if (root instanceof NullPointerException) {
            return "null";
        }
        return root instanceof IndexOutOfBoundsException ? "bounds" : "other";
    }

    /** JUnit's own time limits, as it words them. */
    private static boolean isTimeLimit(Throwable failure) {
        String type = failure.getClass().getName();
        boolean worded = type.equals("org.opentest4j.AssertionFailedError") || failure instanceof TimeoutException;
        return type.equals("org.junit.runners.model.TestTimedOutException")
                || worded && TIME_LIMIT.matcher(messageOf(failure)).find();
    }

    private static void appendFrames(Throwable failure, StringBuilder stack) {
        int shown = 0;
        for (StackTraceElement frame : failure.getStackTrace()) {
            String name = frame.getClassName();
            boolean reflective = name.startsWith("jdk.internal.reflect.") || name.startsWith("branchmark.");
            if (reflective || shown == MAX_FRAMES) {
                return;
            }
            if (!name.startsWith("org.junit.") && !name.startsWith("junit.")) {
                stack.append("\tat ").append(cut(frame.toString())).append('\n');
                shown++;
            }
        }
    }

    private static String messageOf(Throwable failure) {
        try {
            String message = failure.getMessage();
            return message == null ? "" : cut(message);
        } catch (RuntimeException unreadable) {
            return "";
        }
    }

    private static String cut(String text) {
        return text.length() > MAX_MESSAGE ? text.substring(0, MAX_MESSAGE) + "..." : text;
    }
}
