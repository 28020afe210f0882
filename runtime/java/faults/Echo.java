package branchmark.faults;

import branchmark.shared.Capture;
import java.io.PrintStream;

/** Also passes the start of a run's output on at once, since a JVM that is halted sends no record. */
final class Echo extends Capture {
    private final PrintStream stream;
    private int room = 4096;

    Echo(PrintStream stream) {
        this.stream = stream;
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
        super.write(bytes, offset, length);
        int taken = Math.min(length, room);
        if (taken > 0) {
            room -= taken;
            stream.write(bytes, offset, taken);
            stream.flush();
        }
    }

    /** After this, a thread that still prints cannot write into the record. */
    synchronized String finish() {
        room = 0;
        return text();
    }
}
