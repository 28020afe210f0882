package branchmark.faults;

/**
 * The CPU time that a run may use. Filling a large heap takes seconds, and more on a busy machine. Load would decide
 * which limit a run meets first, so one that is still filling its heap gets more time, up to ten times its own.
 */
final class CpuAllowance {
    private static final int MOST_TIMES = 10;
    /** A run is filling its heap if it took this fraction of the limit within half of its time. */
    private static final int FILLING_STEPS = 20;

    private final long limitMillis;
    private long nextLookMillis;
    private long peakBytes;
    private long peakAtLastLook;

    CpuAllowance(long limitMillis) {
        this.limitMillis = limitMillis;
        nextLookMillis = limitMillis / 2;
    }

    boolean isUsedUp(long usedMillis) {
        peakBytes = Math.max(peakBytes, Usage.heapBytes());
        if (usedMillis < nextLookMillis) {
            return false;
        }
        long heapLimit = Runtime.getRuntime().maxMemory();
        // The collector works longest just before it gives up, while the heap hardly grows.
        boolean isNearlyFull = peakBytes > heapLimit / 4 * 3;
        boolean isFilling = isNearlyFull || peakBytes - peakAtLastLook >= heapLimit / FILLING_STEPS;
        peakAtLastLook = peakBytes;
        if (usedMillis < limitMillis) {
            nextLookMillis = limitMillis;
            return false;
        }
        nextLookMillis = usedMillis + limitMillis / 2;
        return !isFilling || usedMillis >= MOST_TIMES * limitMillis;
    }
}
