package branchmark.shared;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;

/** The state of the JVM and the sandbox that outlives a class loader. */
public final class Surroundings {
    private static final Path SCRATCH = Path.of("/tmp");

    private final Locale locale = Locale.getDefault();
    private final TimeZone zone = TimeZone.getDefault();
    private final Properties properties = (Properties) System.getProperties().clone();
    private final Set<Thread> threads = Thread.getAllStackTraces().keySet();
    private final PrintStream standardError = System.err;
    private final List<Request> links;

    /** A sandbox that cannot be set up fails here, before any test could be blamed for it. */
    public Surroundings(List<Request> links) throws IOException {
        this.links = links;
        Folders.empty(SCRATCH);
        link();
        Folders.empty(SCRATCH);
    }

    /** Puts the project's classes where its build has them. From then on the JVM's own loader can find a test's code. */
    public void link() throws IOException {
        for (Request link : links) {
            Path path = Path.of(link.text("path"));
            Files.createDirectories(path.getParent());
            Files.createSymbolicLink(path, Path.of(link.text("to")));
        }
    }

    /** Puts all back as it was at the start. The next run prints to `out` and `err`. */
    public void reset(Capture out, Capture err) throws IOException {
        Folders.empty(SCRATCH);
        System.setProperties((Properties) properties.clone());
        Locale.setDefault(locale);
        TimeZone.setDefault(zone);
        Thread.setDefaultUncaughtExceptionHandler(null);
        System.setIn(InputStream.nullInputStream());
        System.setOut(new PrintStream(out, true, StandardCharsets.UTF_8));
        System.setErr(new PrintStream(err, true, StandardCharsets.UTF_8));
    }

    /** False if a test left a thread that is at work or will wake by itself, which would disturb the next run. */
    public boolean isQuiet() {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            String name = thread.getName();
            boolean pooled = name.startsWith("ForkJoinPool.commonPool") || name.startsWith("process reaper");
            if (!threads.contains(thread) && !pooled && thread.getState() != Thread.State.WAITING && thread.isAlive()) {
                return false;
            }
        }
        return true;
    }

    public PrintStream standardError() {
        return standardError;
    }
}
