package branchmark.shared;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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
    /** How many values are read of a result and of each input: at first, and once a run has reported MOST_LEAVES. */
    private static final int RESULT_ROOM = 2000;
    private static final int INPUT_ROOM = 60;
    private static final int LATE_RESULT_ROOM = 30;
    private static final int LATE_INPUT_ROOM = 8;
    private static final int MOST_LEAVES = 100_000;
    private static final int LEAVES_IN_A_LINE = 80;

    private static final ThreadLocal<Nesting> NESTING = ThreadLocal.withInitial(Nesting::new);
    private static volatile Plan plan;

    private final String name;
    /** The receiver, and then the arguments. */
    private final Object[] inputs;
    private final Nesting nesting = NESTING.get();
    private final int outerDepth = nesting.depth;
    private List<String> before = List.of();
    private Object result;
    private String id;

    private Watcher(String name, Object[] inputs) {
        this.name = name;
        this.inputs = inputs;
    }

    /** Starts a run. */
    static void install(Request watch) {
        plan = new Plan(watch.texts("calls"), watch.texts("leaves"), watch.text("change"), watch.text("way"));
    }

    public static Watcher begins(String name, Object[] inputs) {
        Watcher call = new Watcher(name, inputs);
        if (call.outerDepth == 0 && !call.nesting.busy && !plan.isLate(name)) {
            call.before = call.inputLeaves("before");
        }
        call.nesting.depth++;
        return call;
    }

    /** Returns whether the method must return `instead()`. */
    public static boolean returns(Object value, Watcher call) {
        call.nesting.depth = call.outerDepth;
        call.result = value;
        return call.outerDepth == 0 && call.record(false);
    }

    /** It returns only where the method must now return nothing. */
    public static void threw(Throwable error, Watcher call) throws Throwable {
        call.nesting.depth = call.outerDepth;
        call.result = error;
        if (call.outerDepth > 0 || !call.record(true)) {
            throw error;
        }
        if (!plan.change.equals("opposite")) {
            throw plan.change.equals("leaves") ? (Throwable) call.instead() : error;
        }
    }

    /** For a value that production code prints, writes or gives to a callback. */
    public static Object passes(Object value, String name) {
        if (plan.outputs >= MOST_OUTPUTS) {
            return value;
        }
        plan.outputs++;
        Watcher call = new Watcher(OUTPUT_MARK + name, new Object[0]);
        call.result = value;
        return call.record(false) ? call.instead() : value;
    }

    public Object instead() {
        if (plan.change.equals("throw")) {
            throw new IllegalStateException("This cannot be done.");
        }
        if (plan.change.equals("opposite")) {
            return attempt(() -> Changes.opposite(result), result);
        }
        if (plan.change.equals("whole") && result instanceof Stream) {
            return plan.changes.stream(result);
        }
        for (int at = 0; plan.change.equals("leaves") && at < inputs.length; at++) {
            withLeaves("after" + at, inputs[at]);
        }
        return withLeaves("result", result);
    }

    private Object withLeaves(String slot, Object value) {
        Walk.Visitor isChosen = (path, sort, text) -> {
            if (sort.equals("fixed") || plan.changes.way.equals("wrap")) {
                return false;
            }
            if (plan.change.equals("leaves")) {
                return plan.chosenLeaves.contains(id + " " + slot + ":" + path);
            }
            return !sort.equals("size") || path == Walk.ROOT;
        };
        return attempt(() -> new Walk(RESULT_ROOM, isChosen, plan.changes).over(value), value);
    }

    /** Reports the call, and returns whether to change it. */
    private boolean record(boolean hasThrown) {
        if (nesting.busy) {
            return false;
        }
        if (plan.isLate(name)) {
            id = name + " later";
            if (plan.isFirstReport(id)) {
                Journal.report("call " + id + " lazy");
            }
            return plan.chosen.contains(id);
        }
        id = name + " " + plan.nextTurn(name);
        List<String> leaves = leavesOf("result", result, plan.leaves < MOST_LEAVES ? RESULT_ROOM : LATE_RESULT_ROOM);
        Object kind = hasThrown ? "threw" : attempt(this::kindOfResult, "value");
        String head = "call " + id + " " + (leaves.size() >= RESULT_ROOM ? "lazy" : kind) + " ";
        leaves.addAll(before);
        String content = name + leaves;
        leaves.addAll(inputLeaves("after"));
        plan.leaves += leaves.size();
        for (int start = 0; start < Math.max(1, leaves.size()); start += LEAVES_IN_A_LINE) {
            int end = Math.min(start + LEAVES_IN_A_LINE, leaves.size());
            Journal.report(head + String.join(" ", leaves.subList(start, end)));
        }
        if (plan.chosen.contains(id)) {
            plan.chosenByContent.put(content, id);
        }
        // A call that repeats a chosen one is changed as that was.
        id = plan.chosenByContent.get(content);
        return id != null;
    }

    private List<String> leavesOf(String slot, Object value, int room) {
        List<String> leaves = new ArrayList<>();
        Walk.Visitor add = (path, sort, text) -> {
            leaves.add(slot + ":" + path + ":" + sort + ":" + text.hashCode());
            return false;
        };
        attempt(() -> new Walk(room, add, plan.changes).over(value), null);
        return leaves;
    }

    private List<String> inputLeaves(String when) {
        List<String> leaves = new ArrayList<>();
        for (int at = 0; at < inputs.length; at++) {
            leaves.addAll(leavesOf(when + at, inputs[at], plan.leaves < MOST_LEAVES ? INPUT_ROOM : LATE_INPUT_ROOM));
        }
        return leaves;
    }

    private String kindOfResult() {
        if (result instanceof Boolean) {
            return result.toString();
        }
        if (result instanceof Stream) {
            return "lazy";
        }
        return Values.isEmpty(result) ? "empty" : "value";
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
        final Set<String> chosen;
        final Set<String> chosenLeaves;
        final Map<String, String> chosenByContent = new ConcurrentHashMap<>();
        final String change;
        final Changes changes;
        int outputs;
        int leaves;
        private int calls;
        private final Map<String, Integer> turns = new HashMap<>();
        private final Set<String> reported = new HashSet<>();

        Plan(Collection<String> calls, Collection<String> leaves, String change, String way) {
            chosen = new HashSet<>(calls);
            chosenLeaves = new HashSet<>(leaves);
            this.change = change;
            changes = new Changes(way);
        }

        synchronized boolean isLate(String name) {
            return calls >= MOST_CALLS && turns.getOrDefault(name, 0) >= FIRST_CALLS;
        }

        synchronized int nextTurn(String name) {
            calls++;
            return turns.merge(name, 1, Integer::sum) - 1;
        }

        synchronized boolean isFirstReport(String id) {
            return reported.add(id);
        }
    }
}
