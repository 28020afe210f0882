package branchmark.shared;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** The start of what a run prints, in bounded memory. */
public class Capture extends OutputStream {
    private static final int MAX_BYTES = 256 * 1024;

    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
    private long omitted;

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
        int taken = Math.min(length, MAX_BYTES - kept.size());
        kept.write(bytes, offset, taken);
        omitted += length - taken;
    }

    public synchronized String text() {
        String text = kept.toString(StandardCharsets.UTF_8);
        return omitted == 0 ? text : text + "\n[" + omitted + " bytes left out]";
    }
}
