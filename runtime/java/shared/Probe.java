package branchmark.shared;

import java.util.ArrayList;
import java.util.List;

/** Instrumented functions call `enter` with their number. */
public final class Probe {
    private static boolean[] seen = new boolean[0];
    private static List<Integer> order = new ArrayList<>();

    private Probe() {}

    public static void enter(int function) {
        boolean[] known = seen;
        if (function < known.length && !known[function]) {
            record(function);
        }
    }

    private static synchronized void record(int function) {
        if (function < seen.length && !seen[function]) {
            seen[function] = true;
            order.add(function);
            Journal.report("entered ".concat(Integer.toString(function)));
        }
    }

    /** Returns the functions entered since the last call, in the order of their first entry. */
    public static synchronized List<Integer> restart(int functions) {
        List<Integer> entered = order;
        order = new ArrayList<>();
        seen = new boolean[functions];
        return entered;
    }
}
