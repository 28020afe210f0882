package branchmark.shared;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** The way back from each JVM of a blind run. Lines under 4 KB arrive whole and in order. */
public final class Journal {
    private static volatile String path;

    private Journal() {}

    static void open(String journal) {
        path = journal;
    }

    public static void report(String line) {
        if (path == null) {
            return;
        }
        try (OutputStream out = new FileOutputStream(path, true)) {
            out.write(line.concat("\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException | SecurityException unwritable) {
            // The run is over, or the test forbids writing.
        }
    }
}
