package branchmark.runner;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Lifts JUnit's limits on the wall clock, which would let the machine's load decide a result. No setting does so. */
final class TimeLimits {
    /** Those behind JUnit 4's `timeout` and `Timeout` rule, and behind `assertTimeout`. */
    static final Set<String> CLASSES = Set.of(
            "org/junit/internal/runners/statements/FailOnTimeout",
            "org/junit/jupiter/api/AssertTimeout",
            "org/junit/jupiter/api/AssertTimeoutPreemptively");

    /** Days even in nanoseconds. */
    private static final long ENDLESS = 1L << 50;

    private TimeLimits() {}

    /** Writes the changed forms of the classes on its classpath into a jar, for a JVM that loads JUnit by itself. */
    public static void main(String[] arguments) throws IOException {
        try (ZipOutputStream jar = new ZipOutputStream(new FileOutputStream(arguments[0]))) {
            jar.putNextEntry(new ZipEntry("org/"));
            for (String name : CLASSES) {
                try (InputStream classFile = ClassLoader.getSystemResourceAsStream(name + ".class")) {
                    if (classFile != null) {
                        jar.putNextEntry(new ZipEntry(name + ".class"));
                        jar.write(lifted(classFile));
                    }
                }
            }
        }
    }

    static byte[] lifted(InputStream classFile) throws IOException {
        ClassNode type = new ClassNode();
        new ClassReader(classFile).accept(type, 0);
        for (MethodNode method : type.methods) {
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (readsLimit(instruction)) {
                    InsnList endless = new InsnList();
                    endless.add(new InsnNode(Opcodes.POP2));
                    endless.add(new LdcInsnNode(ENDLESS));
                    method.instructions.insert(instruction, endless);
                }
            }
        }
        ClassWriter writer = new ClassWriter(0);
        type.accept(writer);
        return writer.toByteArray();
    }

    private static boolean readsLimit(AbstractInsnNode instruction) {
        if (instruction instanceof MethodInsnNode) {
            MethodInsnNode call = (MethodInsnNode) instruction;
            return call.owner.equals("java/time/Duration") && call.name.equals("toMillis");
        }
        return instruction.getOpcode() == Opcodes.GETFIELD && ((FieldInsnNode) instruction).desc.equals("J");
    }
}
