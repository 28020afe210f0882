package branchmark.faults;

import branchmark.shared.Channel;
import branchmark.shared.Request;
import branchmark.shared.Stopwatch;
import branchmark.shared.Surroundings;
import java.io.IOException;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** Runs inputs through a harness. Each has a class loader of its own, unless it is only screened. */
public final class Main {
    /** A screening's time limit is too short for loading the project as well. */
    private static final int LOADING_MILLIS = 1000;

    private final PrintStream out = System.out;
    private final PrintStream err = System.err;
    private final Channel channel = new Channel();
    private final Request subject = channel.next();
    private final Surroundings surroundings = new Surroundings(List.of());
    private final CountDownLatch exitReported = new CountDownLatch(1);
    private Harness kept;
    private volatile InputRun current;

    private Main() throws IOException {}

    public static void main(String[] arguments) throws IOException {
        new Main().serve();
    }

    private void serve() throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::holdExit));
        channel.reply(Map.of());
        for (Request request = channel.next(); request != null; request = channel.next()) {
            Map<String, ?> reply = answer(request);
            channel.reply(reply);
            if ("exited".equals(reply.get("ended"))) {
                exitReported.countDown();
            }
        }
        // The target's threads and shutdown hooks must not keep the process alive.
        Runtime.getRuntime().halt(0);
    }

    /** Holds System.exit back until its stack has been sent. The status is then the process's own. */
    private void holdExit() {
        InputRun run = current;
        if (run == null) {
            return;
        }
        run.noteExit();
        try {
            exitReported.await();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private Map<String, ?> answer(Request request) {
        try {
            if (request.has("input")) {
                return run(request);
            }
            new Harness(subject).close();
            return Endings.CLEAN;
        } catch (Harness.Unusable unusable) {
            return Map.of("ended", "unusable", "problem", unusable.getMessage());
        } catch (OutOfMemoryError full) {
            InputRun.freeReserve();
            InputRun run = current;
            return run == null
                    ? Endings.EXHAUSTED
                    : Map.of("ended", "exhausted", "usedBy", run.usage.sharesOf(Endings.EXHAUSTED));
        } catch (Exception | Error failure) {
            Throwable cause = failure.getCause();
            return Map.of("ended", "failed", "problem", cause == null ? failure.toString() : failure + ": " + cause);
        }
    }

    private Map<String, Object> run(Request request) throws Exception {
        boolean screening = request.has("screening");
        Echo stdout = new Echo(out);
        Echo stderr = new Echo(err);
        surroundings.reset(stdout, stderr);
        Harness harness = kept == null ? new Harness(subject) : kept;
        Object argument = harness.argumentFor(request.bytes("input"));
        Switch.turnOn(request.has("on") ? request.number("on") : 0);
        Stopwatch clock = new Stopwatch();
        current = new InputRun(harness, argument);
        Map<String, Object> ending = current.watch(request, clock, screening && kept == null ? LOADING_MILLIS : 0);

        Map<String, Object> reply = new HashMap<>(ending);
        reply.put("millis", clock.wallMillis());
        reply.put("usedBy", current.usage.sharesOf(ending));
        reply.put("ready", harness.isReady());
        reply.put("stdout", stdout.finish());
        reply.put("stderr", stderr.finish());
        reply.put("triggered", Switch.takeTriggered());
        boolean quiet = screening ? !InputRun.hasBusyThreads() : !InputRun.hasThreads();
        reply.put("reusable", quiet);
        if (!InputRun.hasThreads() && argument instanceof AutoCloseable) {
            ((AutoCloseable) argument).close();
        }
        boolean intact = harness.isReady() && !Switch.changedStatics() && !current.brokeClass;
        kept = screening && intact ? harness : null;
        if (kept == null && quiet) {
            harness.close();
        }
        return reply;
    }
}
