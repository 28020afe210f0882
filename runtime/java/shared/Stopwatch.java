package branchmark.shared;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The time since it was made. CPU time is that of the whole process. */
public final class Stopwatch {
    private static final long SAMPLE_MILLIS = 200;

    private final long cpuAtStart = processMillis();
    private final long start = System.nanoTime();
    private long sampledAt;
    private long asleepMillis;

    public long wallMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    }

    public long cpuMillis() {
        return processMillis() - cpuAtStart;
    }

    /** Waiting for a busy CPU is not sleep, so load on the machine makes no timeout. One thread polls this. */
    public boolean isPast(long cpuLimit, long sleepLimit) {
        long now = wallMillis();
        if (now - sampledAt >= SAMPLE_MILLIS) {
            sampledAt = now;
            asleepMillis += othersAreAwake() ? 0 : SAMPLE_MILLIS;
        }
        return asleepMillis > sleepLimit || cpuMillis() > cpuLimit;
    }

    private static boolean othersAreAwake() {
        int awake = 0;
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
            for (Path thread : threads) {
                String stat = Files.readString(thread.resolve("stat"), StandardCharsets.ISO_8859_1);
                awake += stat.startsWith(") R", stat.lastIndexOf(')')) ? 1 : 0;
            }
        } catch (IOException threadEnded) {
            return false;
        }
        return awake > 1;
    }

    private static long processMillis() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO).toMillis();
    }
}
