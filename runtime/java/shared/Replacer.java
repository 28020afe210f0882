package branchmark.shared;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.ByteBuffer;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Wherever a class is defined from its file as it is on disk, the JVM gets the run's version of it instead. */
final class Replacer implements ClassFileTransformer {
    private final Instrumentation instrumentation;
    private final Wiper wiper = new Wiper();
    private boolean isWiping;
    /** The run's classes. They are kept outside the heap, which a test can dump. */
    private volatile Set<ByteBuffer> secrets = Set.of();
    /** Those that have a file, by its content. */
    private volatile Map<ByteBuffer, ByteBuffer> replacements = Map.of();

    /** The sizes of all those classes and files. Most classes have another, and are then not read. */
    private volatile BitSet sizes;

    Replacer(Instrumentation instrumentation) {
        this.instrumentation = instrumentation;
    }

    void replace(Map<String, byte[]> classes, List<String> classpath) throws IOException {
        Set<ByteBuffer> all = new HashSet<>();
        Map<ByteBuffer, ByteBuffer> byContent = new HashMap<>();
        for (Map.Entry<String, byte[]> entry : classes.entrySet()) {
            byte[] bytes = entry.getValue();
            ByteBuffer kept = ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
            all.add(kept);
            File file = find(entry.getKey().concat(".class"), classpath);
            if (file != null) {
                try (InputStream in = new FileInputStream(file)) {
                    byContent.put(ByteBuffer.wrap(in.readAllBytes()), kept);
                }
            }
        }
        BitSet nowSizes = new BitSet();
        for (Set<ByteBuffer> buffers : List.of(all, byContent.keySet())) {
            for (ByteBuffer buffer : buffers) {
                nowSizes.set(buffer.capacity());
            }
        }
        boolean isFirst = sizes == null;
        secrets = all;
        replacements = byContent;
        sizes = nowSizes;
        if (isFirst) {
            instrumentation.addTransformer(this);
        }
    }

    private static File find(String path, List<String> classpath) {
        for (String folder : classpath) {
            File file = new File(folder, path);
            if (file.isFile()) {
                return file;
            }
        }
        return null;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> earlier, ProtectionDomain domain, byte[] bytes) {
        if (loader == null) {
            return null;
        }
        // A loader that makes its own copy of the probe would keep what the test enters from the runner.
        if ("branchmark/shared/Probe".equals(name)) {
            Journal.report("entered 0");
        }
        if (!sizes.get(bytes.length)) {
            return null;
        }
        ByteBuffer kept = replacements.get(ByteBuffer.wrap(bytes));
        if (kept == null) {
            wipeIfSecret(bytes);
            return null;
        }
        startWiping();
        byte[] replacement = new byte[kept.capacity()];
        kept.duplicate().get(replacement);
        wiper.handedOver.set(replacement);
        return replacement;
    }

    /** A transformer is given a copy, which the JVM does not read again. */
    private void wipeIfSecret(byte[] copy) {
        if (secrets.contains(ByteBuffer.wrap(copy))) {
            Arrays.fill(copy, (byte) 0);
        }
    }

    /** Not before it is needed, since each transformer slows the loading of every class. */
    private synchronized void startWiping() {
        if (!isWiping) {
            instrumentation.addTransformer(wiper, true);
            isWiping = true;
        }
    }

    /** The JVM calls a transformer that can retransform after it has copied the result of those that cannot. */
    private final class Wiper implements ClassFileTransformer {
        final ThreadLocal<byte[]> handedOver = new ThreadLocal<>();

        @Override
        public byte[] transform(
                ClassLoader loader, String name, Class<?> earlier, ProtectionDomain domain, byte[] copy) {
            if (loader == null) {
                return null;
            }
            wipeIfSecret(copy);
            byte[] replacement = handedOver.get();
            if (replacement != null) {
                handedOver.remove();
                Arrays.fill(replacement, (byte) 0);
            }
            return null;
        }
    }
}
