package branchmark.shared;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What watched code calls. It reports each result that goes to the test, and changes those that the run names.
 * An instance is one run of a method's body.
 */
public final class Watcher {
    private static final String OUTPUT_MARK = ">";
    /** Once a run has made this many calls, those of a method after its first few count as one. */
    private static final int MOST_CALLS = 5000;
    private static final int FIRST_CALLS = 200;
    private static final int MOST_OUTPUTS = 1000;
    /** How many values a digest reads. */
    private static final int RESULT_ROOM = 1000;
    private static final int STATE_ROOM = 100;

    private static final ThreadLocal<Nesting> NESTING = ThreadLocal.withInitial(Nesting::new);
    private static volatile Plan plan;

    private final String name;
    /** The receiver, and then the arguments. */
    private final Object[] state;
    private final Nesting nesting = NESTING.get();
    private final int outerDepth = nesting.depth;
    private Object result;

    private Watcher(String name, Object[] state) {
        this.name = name;
        this.state = state;
    }

    /** Starts a run. */
    static void install(Collection<String> calls, String change, String way) {
        plan = new Plan(calls, change, way);
    }

    public static Watcher begins(String name, Object[] state) {
        Watcher call = new Watcher(name, state);
        call.nesting.depth++;
        return call;
    }

    /** Returns whether the method must return `instead()`. */
    public static boolean returns(Object value, Watcher call) {
        call.nesting.depth = call.outerDepth;
        call.result = value;
        return call.outerDepth == 0 && call.record(null);
    }

    /** It returns only where the method must now return nothing. */
    public static void threw(Throwable error, Watcher call) throws Throwable {
        call.nesting.depth = call.outerDepth;
        call.result = error;
        if (call.outerDepth > 0 || !call.record("threw")) {
            throw error;
        }
        if (!plan.change.equals("opposite")) {
            throw plan.change.equals("whole") ? (Throwable) call.instead() : error;
        }
    }

    /** For a value that production code prints, writes or gives to a callback. */
    public static Object passes(Object value, String name) {
        if (plan.outputs >= MOST_OUTPUTS) {
            return value;
        }
        Watcher call = new Watcher(OUTPUT_MARK + name, new Object[0]);
        call.result = value;
        return call.record(null) ? call.instead() : value;
    }

    public Object instead() {
        if (plan.change.equals("throw")) {
            throw new IllegalStateException("This cannot be done.");
        }
        return attempt(this::changedResult, result);
    }

    private Object changedResult() throws ReflectiveOperationException {
        switch (plan.change) {
            case "whole":
                return plan.changes.whole(result);
            case "parts":
                return plan.changes.parts(result);
            case "opposite":
                return plan.changes.opposite(result);
            default:
                plan.changes.state(state);
                return result;
        }
    }

    /** Reports the call, and returns whether to change it. */
    private boolean record(String kind) {
        if (nesting.busy) {
            return false;
        }
        Plan run = plan;
        String turn = run.nextTurn(name);
        String call = name + " " + turn;
        String details = "lazy 0 0";
        if (!turn.equals(Plan.LATER)) {
            details = (String) attempt(() -> describe(kind), details);
        }
        run.report(call, details);
        return run.chosen.contains(call);
    }

    private String describe(String kind) throws IllegalAccessException {
        String digests = Values.digest(result, RESULT_ROOM) + " " + Values.digest(state, STATE_ROOM);
        return (kind == null ? kindOfResult() : kind) + " " + digests;
    }

    private String kindOfResult() {
        if (result instanceof Boolean) {
            return result.toString();
        }
        if (result instanceof Stream) {
            return "lazy";
        }
        boolean isScalar = result instanceof String || result instanceof Number && Values.isFromJdk(result.getClass());
        boolean isUnchanged = isScalar && state.length > 1 && result.equals(state[1]);
        return isUnchanged || Values.isEmpty(result) ? "empty" : "value";
    }

    /** A value that cannot be read or changed is left as it is. Production code that runs meanwhile reports nothing. */
    private Object attempt(Work work, Object otherwise) {
        nesting.busy = true;
        try {
            return work.run();
        } catch (ReflectiveOperationException | RuntimeException | LinkageError failure) {
            return otherwise;
        } finally {
            nesting.busy = false;
        }
    }

    private interface Work {
        Object run() throws ReflectiveOperationException;
    }

    /** Of one thread. */
    private static final class Nesting {
        /** How many production methods are running. */
        int depth;
        boolean busy;
    }

    private static final class Plan {
        static final String LATER = "later";

        final Set<String> chosen;
        final String change;
        final Changes changes;
        int outputs;
        private int calls;
        private final Map<String, Integer> turns = new HashMap<>();
        private final Set<String> reported = new HashSet<>();

        Plan(Collection<String> calls, String change, String way) {
            chosen = new HashSet<>(calls);
            this.change = change;
            changes = new Changes(way);
        }

        synchronized String nextTurn(String name) {
            if (name.startsWith(OUTPUT_MARK)) {
                outputs++;
            }
            calls++;
            int turn = turns.merge(name, 1, Integer::sum) - 1;
            return calls > MOST_CALLS && turn >= FIRST_CALLS ? LATER : String.valueOf(turn);
        }

        synchronized void report(String call, String details) {
            if (reported.add(call)) {
                Journal.report("call " + call + " " + details);
            }
        }
    }
}
