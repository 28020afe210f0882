package branchmark.faults;

import branchmark.shared.Request;
import branchmark.shared.Stopwatch;
import java.util.Arrays;
import java.util.Map;

/** One call of the harness. It ends at the first exception that any thread leaves uncaught. */
final class InputRun implements Runnable, Thread.UncaughtExceptionHandler {
    /** Jazzer takes this for an input that the harness has turned down. */
    private static final String ASSUMPTION_FAILED = "org.opentest4j.TestAbortedException";
    private static final int WATCH_MILLIS = 20;
    private static final int SETTLE_MILLIS = 1000;
    private static final int RESERVE_BYTES = 2 << 20;
    private static final ThreadGroup THREADS = new ThreadGroup("harness");

    /** Given up when a run fails, so that there is room to say so when the heap is full. */
    private static volatile byte[] reserve;

    private final Harness harness;
    private final Object argument;
    private volatile Map<String, Object> ending;
    /** A class whose initialiser failed stays unusable in its loader. */
    volatile boolean brokeClass;
    final Usage usage;

    InputRun(Harness harness, Object argument) {
        this.harness = harness;
        this.argument = argument;
        usage = new Usage(harness.loader);
    }

    static void freeReserve() {
        reserve = null;
    }

    static boolean hasThreads() {
        return THREADS.activeCount() > 0;
    }

    static boolean hasBusyThreads() {
        Thread[] threads = new Thread[THREADS.activeCount() + 1];
        for (Thread thread : Arrays.copyOf(threads, THREADS.enumerate(threads))) {
            if (thread.getState() == Thread.State.RUNNABLE || thread.getState() == Thread.State.BLOCKED) {
                return true;
            }
        }
        return false;
    }

    Map<String, Object> watch(Request request, Stopwatch clock, int extraMillis) {
        if (reserve == null) {
            reserve = new byte[RESERVE_BYTES];
        }
        CpuAllowance cpu = new CpuAllowance((long) request.number("cpuMillis") + extraMillis);
        long wallMillis = (long) request.number("wallMillis") + 3L * extraMillis;
        Thread.setDefaultUncaughtExceptionHandler(this);
        Thread thread = new Thread(THREADS, this, "main", request.number("stackBytes"));
        thread.setContextClassLoader(harness.loader);
        thread.start();
        for (await(thread, WATCH_MILLIS); thread.isAlive(); await(thread, WATCH_MILLIS)) {
            if (ending != null) {
                // The thread needs a moment to die, without which the JVM could not be used again.
                await(thread, WATCH_MILLIS);
                return ending;
            }
            if (isPast(clock, cpu, wallMillis)) {
                usage.sampleTime(() -> await(Thread.currentThread(), 1));
                return Endings.TIMEOUT;
            }
        }
        for (int waited = 0; ending == null && waited < SETTLE_MILLIS && hasBusyThreads(); waited++) {
            await(Thread.currentThread(), 1);
        }
        return ending == null ? Endings.CLEAN : ending;
    }

    /** A target may interrupt every thread that it can find, ours too. */
    private static void await(Thread thread, int millis) {
        try {
            thread.join(millis);
        } catch (InterruptedException byTheTarget) {
            return;
        }
    }

    private boolean isPast(Stopwatch clock, CpuAllowance cpu, long wallMillis) {
        try {
            Thread.interrupted();
            usage.sampleHeap();
            return clock.isPast(Long.MAX_VALUE, wallMillis) || cpu.isUsedUp(clock.cpuMillis());
        } catch (OutOfMemoryError full) {
            // The target is about to meet the same error.
            return false;
        }
    }

    @Override
    public void run() {
        try {
            harness.call(argument);
        } catch (Throwable thrown) {
            uncaughtException(Thread.currentThread(), thrown);
        }
    }

    @Override
    public synchronized void uncaughtException(Thread thread, Throwable thrown) {
        if (ending != null) {
            return;
        }
        freeReserve();
        brokeClass = thrown instanceof LinkageError;
        try {
            if (!thrown.getClass().getName().equals(ASSUMPTION_FAILED)) {
                ending = Endings.thrown(thrown, harness.loader, usage);
            }
        } catch (OutOfMemoryError full) {
            ending = Endings.EXHAUSTED;
        } catch (RuntimeException | Error broken) {
            ending = Endings.unreadable("the cause or the stack of " + thrown.getClass().getName() + " cannot be read");
        }
    }

    /** Called while the JVM shuts down. */
    synchronized void noteExit() {
        for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
            for (int index = 0; index < stack.length && ending == null; index++) {
                StackTraceElement frame = stack[index];
                if (frame.getClassName().equals("java.lang.Runtime") && frame.getMethodName().equals("exit")) {
                    ending = Endings.exited(Arrays.copyOfRange(stack, index, stack.length), harness.loader);
                }
            }
        }
    }
}
