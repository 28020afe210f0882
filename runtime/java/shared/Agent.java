package branchmark.shared;

import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;

/** Sets a JVM up for a blind run. The test's own and each one that it starts do so alike. */
public final class Agent {
    /** The JDK's classes that `AgentJar` changes. */
    public static final String AGENT_STARTER = "sun.instrument.InstrumentationImpl";

    public static final String PROCESS_INFO = "java.lang.ProcessHandleImpl$Info";

    /** Once the runner has taken it, no field leads to it, so reflection cannot find it. */
    private static Agent waiting;

    private final Instrumentation instrumentation;
    private final Replacer replacer;
    private boolean hasChangedJdk;

    private Agent(Instrumentation instrumentation) {
        this.instrumentation = instrumentation;
        replacer = new Replacer(instrumentation);
    }

    /** In a child, `descriptor` is the connection that `java_launcher.py` made. */
    public static void premain(String descriptor, Instrumentation instrumentation) throws Exception {
        Module own = Agent.class.getModule();
        Map<String, Set<Module>> opened = Map.of("java.io", Set.of(own));
        instrumentation.redefineModule(Object.class.getModule(), Set.of(own), Map.of(), opened, Set.of(), Map.of());
        Agent agent = new Agent(instrumentation);
        if (descriptor == null) {
            waiting = agent;
            return;
        }
        Request settings = receive(Integer.parseInt(descriptor));
        agent.setUp(settings);
        for (byte[] bytes : settings.files("classes").values()) {
            Arrays.fill(bytes, (byte) 0);
        }
    }

    /** Null in a JVM that was started without the agent. */
    public static Agent take() {
        Agent agent = waiting;
        waiting = null;
        return agent;
    }

    /** Has the run's classes take the place of their files, in every class loader. */
    public void setUp(Request settings) throws IOException {
        Journal.open(settings.text("journal"));
        Probe.restart(settings.number("functions"));
        if (!hasChangedJdk) {
            redefine(PROCESS_INFO);
            if (settings.has("barsAgents")) {
                redefine(AGENT_STARTER);
            }
            hasChangedJdk = true;
        }
        Map<String, byte[]> classes = settings.files("classes");
        if (settings.has("watch")) {
            Request watch = settings.part("watch");
            Watcher.install(watch);
            classes.putAll(watch.files("others"));
        }
        replacer.replace(classes, settings.texts("classpath"));
    }

    /** A test that asks for its own JVM's program is told of the launcher. */
    public static String shownCommand(String command) {
        return "/launcher/bin/java".equals(command) ? "/jdk/bin/java" : command;
    }

    private void redefine(String name) throws IOException {
        byte[] bytes = Files.readAllBytes(Path.of("/runtime/classes/changed", name));
        try {
            instrumentation.redefineClasses(new ClassDefinition(Class.forName(name, false, null), bytes));
        } catch (ClassNotFoundException | UnmodifiableClassException failure) {
            throw new IOException("Cannot change " + name, failure);
        }
    }

    private static Request receive(int number) throws IOException, ReflectiveOperationException {
        FileDescriptor descriptor = new FileDescriptor();
        Field field = FileDescriptor.class.getDeclaredField("fd");
        field.setAccessible(true);
        field.setInt(descriptor, number);
        try (DataInputStream in = new DataInputStream(new FileInputStream(descriptor))) {
            return Request.read(in);
        }
    }
}
