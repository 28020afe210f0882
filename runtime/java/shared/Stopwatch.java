package branchmark.shared;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The time since it was made. CPU time is that of the whole process. */
public final class Stopwatch {
    private final long cpuAtStart = processMillis();
    private final long start = System.nanoTime();

    public long wallMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    }

    public long cpuMillis() {
        return processMillis() - cpuAtStart;
    }

    public boolean isPast(long cpuLimit, long wallLimit) {
        return wallMillis() > wallLimit || cpuMillis() > cpuLimit;
    }

    private static long processMillis() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO).toMillis();
    }
}
