package branchmark.faults;

import java.util.Map;

/** A run that uses up its time or memory has no faulting stack. Samples of its stacks show whose code did that. */
final class Usage {
    /** The heap is sampled each time that it grows by this fraction of the limit. */
    private static final int HEAP_STEPS = 32;
    private static final int TIME_SAMPLES = 48;

    private final SubjectLoader loader;
    private final Shares memory = new Shares();
    private final Shares time = new Shares();
    /** Garbage alone can fill the young generation, which is at most this large. */
    private long sampledAt = Runtime.getRuntime().maxMemory() / 8;

    private static final class Shares {
        long target;
        long harness;

        void add(String owner, long weight) {
            target += owner.equals("target") ? weight : 0;
            harness += owner.equals("harness") ? weight : 0;
        }

        Map<String, Long> asMap() {
            return Map.of("target", target, "harness", harness);
        }
    }

    Usage(SubjectLoader loader) {
        this.loader = loader;
    }

    static long heapBytes() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    synchronized void sampleHeap() {
        long growth = heapBytes() - sampledAt;
        if (growth < Runtime.getRuntime().maxMemory() / HEAP_STEPS) {
            return;
        }
        sampledAt += growth;
        Thread.getAllStackTraces().forEach((thread, stack) -> {
            if (thread.getState() == Thread.State.RUNNABLE) {
                memory.add(allocatorOf(stack), growth);
            }
        });
    }

    /** The code that met the limit is charged with all that the heap grew by since the last sample. */
    synchronized void noteFullHeap(StackTraceElement[] stack) {
        memory.add(allocatorOf(stack), Math.max(1, Runtime.getRuntime().maxMemory() - sampledAt));
    }

    /** Samples the threads that run, or all of them if none of the project's does. */
    synchronized void sampleTime(Runnable pause) {
        for (int round = 0; round < TIME_SAMPLES; round++) {
            Thread.getAllStackTraces().forEach((thread, stack) -> {
                if (thread.getState() == Thread.State.RUNNABLE) {
                    time.add(innermostOwnerOf(stack), 1);
                }
            });
            pause.run();
        }
        if (time.target + time.harness == 0) {
            Thread.getAllStackTraces().values().forEach(stack -> time.add(innermostOwnerOf(stack), 1));
        }
    }

    synchronized Map<String, Long> sharesOf(Map<String, Object> ending) {
        return (ending == Endings.TIMEOUT ? time : memory).asMap();
    }

    /** What a callback of the harness allocates, the target has asked for. */
    private String allocatorOf(StackTraceElement[] stack) {
        for (StackTraceElement frame : stack) {
            if (loader.ownerOf(frame).equals("target")) {
                return "target";
            }
        }
        return innermostOwnerOf(stack);
    }

    private String innermostOwnerOf(StackTraceElement[] stack) {
        for (StackTraceElement frame : stack) {
            String owner = loader.ownerOf(frame);
            if (!owner.equals("other")) {
                return owner;
            }
        }
        return "other";
    }
}
