package branchmark.faults;

import java.util.ArrayList;
import java.util.List;

/** Lets one build hold many faults, of which at most one is on. It must stay one class file, which is copied alone. */
public final class Switch {
    private static final boolean[] TRIGGERED = new boolean[65_536];
    /** No switch has this number. It asks for every switch that a run reaches. */
    private static final int SURVEY = TRIGGERED.length - 1;
    private static int active;
    private static boolean changedStatics;

    private Switch() {}

    public static boolean pick(int id, boolean original, boolean changed) {
        if (active == SURVEY) {
            TRIGGERED[id] = true;
        }
        return original != changed && on(id) ? changed : original;
    }

    public static boolean on(int id) {
        if (id == active && !TRIGGERED[id]) {
            for (StackTraceElement frame : new Throwable().getStackTrace()) {
                String method = frame.getMethodName();
                changedStatics |= method.equals("<clinit>") || method.equals("fuzzerInitialize");
            }
        }
        TRIGGERED[id] = true;
        return id == active;
    }

    static void turnOn(int id) {
        active = id;
        changedStatics = false;
    }

    /** Whether the switch that is on acted in an initialiser, whose work would outlast it. */
    static boolean changedStatics() {
        return changedStatics;
    }

    /** The switches that were triggered since the last call. */
    static List<Integer> takeTriggered() {
        List<Integer> triggered = new ArrayList<>();
        for (int id = 1; id < TRIGGERED.length; id++) {
            if (TRIGGERED[id]) {
                triggered.add(id);
                TRIGGERED[id] = false;
            }
        }
        return triggered;
    }
}
