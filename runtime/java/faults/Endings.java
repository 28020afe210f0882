package branchmark.faults;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The records of how a run ended. */
final class Endings {
    static final Map<String, Object> CLEAN = Map.of("ended", "clean");
    static final Map<String, Object> TIMEOUT = Map.of("ended", "timeout");
    static final Map<String, Object> EXHAUSTED = Map.of("ended", "exhausted");

    private static final int MAX_CAUSES = 100_000;
    private static final int SHOWN_CAUSES = 6;
    private static final int SHOWN_FRAMES = 40;
    private static final int SHOWN_MESSAGE = 1000;
    /** How many frames of one exception a JVM keeps by default. */
    private static final int USUAL_DEPTH = 1024;
    private static final int MAX_TRACE_FRAMES = 4 * USUAL_DEPTH;
    private static final long IDLE_HEAP_BYTES = 6 << 20;

    private Endings() {}

    /** It calls methods that the target's exceptions can override, so it belongs inside the time limit. */
    static Map<String, Object> thrown(Throwable thrown, SubjectLoader loader, Usage usage) {
        List<Throwable> chain = new ArrayList<>();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable link = thrown; link != null && seen.add(link); link = link.getCause()) {
            if (chain.size() == MAX_CAUSES) {
                return unreadable("the exception has more than " + MAX_CAUSES + " causes");
            }
            chain.add(link);
        }
        Throwable cause = chain.get(chain.size() - 1);
        StackTraceElement[] stack = cause.getStackTrace();
        boolean memory = cause instanceof OutOfMemoryError;
        if (memory && (stack.length == 0 || ranOutGradually(cause))) {
            usage.noteFullHeap(stack);
            return Map.of("ended", "exhausted", "report", report(chain), "trace", trace(chain));
        }
        return Map.of(
                "ended", memory ? "refused" : "thrown",
                "type", cause.getClass().getName(),
                "frames", frames(stack, loader),
                "trace", trace(chain),
                "report", report(chain));
    }

    static Map<String, Object> exited(StackTraceElement[] stack, SubjectLoader loader) {
        StringBuilder report = new StringBuilder("The program called System.exit\n");
        print(stack, report);
        return Map.of("ended", "exited", "frames", frames(stack, loader), "report", report.toString());
    }

    static Map<String, Object> unreadable(String problem) {
        return Map.of("ended", "unreadable", "problem", problem);
    }

    /** The JVM does not say how much was asked for. If the heap was never an eighth full, it was nearly all or more. */
    private static boolean ranOutGradually(Throwable error) {
        String message = String.valueOf(error.getMessage());
        if (message.contains("native thread") || message.contains("Metaspace") || message.contains("class space")) {
            return true;
        }
        long limit = Runtime.getRuntime().maxMemory() / 8 + IDLE_HEAP_BYTES;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() == MemoryType.HEAP && pool.getPeakUsage().getUsed() > limit) {
                return true;
            }
        }
        return false;
    }

    private static List<Map<String, String>> frames(StackTraceElement[] stack, SubjectLoader loader) {
        List<Map<String, String>> frames = new ArrayList<>();
        for (StackTraceElement frame : stack) {
            String function = String.join(".", frame.getClassName(), frame.getMethodName());
            frames.add(Map.of("function", function, "owner", loader.ownerOf(frame)));
        }
        return frames;
    }

    /** The frames that a plain JVM would print for the whole chain, in that order, without the JDK's and ours. */
    private static List<Map<String, String>> trace(List<Throwable> chain) {
        List<Map<String, String>> trace = new ArrayList<>();
        StackTraceElement[] enclosing = {};
        for (Throwable link : chain) {
            enclosing = addFrames(trace, link, enclosing);
            for (Throwable suppressed : link.getSuppressed()) {
                addFrames(trace, suppressed, enclosing);
            }
        }
        return trace;
    }

    /** Leaves out the outer frames that an exception shares with the one around it. Returns its whole stack. */
    private static StackTraceElement[] addFrames(
            List<Map<String, String>> trace, Throwable link, StackTraceElement[] enclosing) {
        StackTraceElement[] whole = link.getStackTrace();
        StackTraceElement[] stack = Arrays.copyOf(whole, Math.min(whole.length, USUAL_DEPTH));
        int own = stack.length;
        for (int other = enclosing.length; own > 0 && other > 0; other--, own--) {
            if (!stack[own - 1].equals(enclosing[other - 1])) {
                break;
            }
        }
        for (StackTraceElement frame : Arrays.copyOf(stack, own)) {
            if (trace.size() < MAX_TRACE_FRAMES && !SubjectLoader.isForeign(frame)) {
                String function = String.join(".", frame.getClassName(), frame.getMethodName());
                trace.add(Map.of("function", function, "file", String.valueOf(frame.getFileName())));
            }
        }
        return stack;
    }

    private static String report(List<Throwable> chain) {
        StringBuilder report = new StringBuilder();
        for (int index = 0; index < chain.size(); index++) {
            if (index == 1 && chain.size() > SHOWN_CAUSES + 1) {
                index = chain.size() - SHOWN_CAUSES;
                report.append('[').append(index - 1).append(" causes left out]\n");
            }
            Throwable link = chain.get(index);
            report.append(index == 0 ? "Uncaught exception: " : "Caused by: ").append(link.getClass().getName());
            String message = messageOf(link);
            if (message != null) {
                report.append(": ").append(message, 0, Math.min(message.length(), SHOWN_MESSAGE));
            }
            print(link.getStackTrace(), report.append('\n'));
        }
        return report.toString();
    }

    private static String messageOf(Throwable thrown) {
        try {
            return thrown.getMessage();
        } catch (RuntimeException | StackOverflowError broken) {
            return null;
        }
    }

    private static void print(StackTraceElement[] stack, StringBuilder report) {
        for (int index = 0; index < stack.length; index++) {
            if (index == SHOWN_FRAMES) {
                report.append("\t... ").append(stack.length - index).append(" more\n");
                return;
            }
            if (stack[index].getClassName().equals(Harness.class.getName())) {
                return;
            }
            report.append("\tat ").append(stack[index]).append('\n');
        }
    }
}
