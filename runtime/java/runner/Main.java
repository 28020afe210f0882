package branchmark.runner;

import branchmark.shared.Agent;
import branchmark.shared.Capture;
import branchmark.shared.Channel;
import branchmark.shared.Request;
import branchmark.shared.Stopwatch;
import branchmark.shared.Surroundings;
import java.io.File;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs tests, each request in a class loader of its own. */
public final class Main {
    private static final int WATCH_MILLIS = 100;
    private static final int KILLED = 137;

    /** A watched method's frame is larger. */
    private static final long WATCHED_STACK_BYTES = 2 << 20;

    private Main() {}

    public static void main(String[] arguments) throws Exception {
        Agent agent = Agent.take();
        Channel channel = new Channel();
        Request hello = channel.next();
        Framework framework = new Framework(hello.texts("keptPackages"), hello.text("driver"));
        Loaders loaders = new Loaders(framework);
        Surroundings surroundings = new Surroundings(hello.list("links", Request.class));
        channel.reply(Map.of());
        try {
            for (Request request = channel.next(); request != null; request = channel.next()) {
                if (agent != null) {
                    agent.setUp(request);
                }
                channel.reply(run(request, framework, loaders, surroundings));
                if (hello.has("loadsAhead")) {
                    loaders.prepareNext(channel);
                }
            }
            // Only a killed `java_relay.py` closes the channel, and the run is then as good as killed.
            Runtime.getRuntime().halt(KILLED);
        } catch (IOException | RuntimeException | Error failure) {
            failure.printStackTrace(surroundings.standardError());
        }
        // A test's threads and shutdown hooks must not keep the process alive.
        Runtime.getRuntime().halt(1);
    }

    private static Map<String, Object> run(
            Request request, Framework framework, Loaders loaders, Surroundings surroundings)
            throws IOException, InterruptedException {
        Capture output = new Capture();
        surroundings.reset(output, output);
        Stopwatch clock = new Stopwatch();
        Map<String, Object> reply = new HashMap<>();
        List<String> classpath = request.texts("classpath");
        Map<String, byte[]> classes = request.files("classes");
        System.setProperty("java.class.path", String.join(File.pathSeparator, classpath));
        ProjectLoader loader = loaders.take(classpath, classes.keySet());
        loader.defineAndWipe(classes);
        // Any earlier, the JDK could load a service of the test's while the merged classes can still be read.
        surroundings.link();
        TestRun tests = new TestRun(request, framework, loader);
        Thread thread = new Thread(null, tests, "main", request.has("watch") ? WATCHED_STACK_BYTES : 0);
        thread.setContextClassLoader(loader);
        thread.start();
        boolean late = false;
        while (thread.isAlive() && !late) {
            thread.join(WATCH_MILLIS);
            late = clock.isPast(request.number("cpuMillis"), request.number("wallMillis"));
        }
        reply.putAll(thread.isAlive() ? Map.of("ended", "timeout") : tests.result());
        reply.put("millis", clock.wallMillis());
        reply.put("cpuMillis", clock.cpuMillis());
        reply.put("output", output.text());
        reply.put("reusable", surroundings.isQuiet());
        return reply;
    }
}
