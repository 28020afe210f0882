package branchmark.compiler;

import branchmark.shared.Agent;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** Adds what `Agent` needs to the folder of compiled classes: its jar, and its versions of two classes of the JDK. */
public final class AgentJar {
    private static final String SHARED = "branchmark/shared/";

    private AgentJar() {}

    public static void main(String[] arguments) throws IOException {
        Path classes = Path.of(arguments[0]);
        writeJar(classes);
        Path changed = Files.createDirectory(classes.resolve("changed"));
        change(changed, Agent.AGENT_STARTER, "loadClassAndStartAgent", AgentJar::refuse);
        change(changed, Agent.PROCESS_INFO, "command", AgentJar::showLauncher);
    }

    private static void writeJar(Path classes) throws IOException {
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.putValue("Manifest-Version", "1.0");
        attributes.putValue("Premain-Class", Agent.class.getName());
        attributes.putValue("Can-Redefine-Classes", "true");
        attributes.putValue("Can-Retransform-Classes", "true");
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(classes.resolve("agent.jar")), manifest);
                DirectoryStream<Path> files = Files.newDirectoryStream(classes.resolve(SHARED))) {
            for (Path file : files) {
                jar.putNextEntry(new JarEntry(SHARED + file.getFileName()));
                Files.copy(file, jar);
            }
        }
    }

    private static void change(Path folder, String name, String methodName, Consumer<MethodNode> edit)
            throws IOException {
        ClassNode type = new ClassNode();
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
            new ClassReader(in).accept(type, 0);
        }
        edit.accept(type.methods.stream()
                .filter(method -> method.name.equals(methodName))
                .findFirst()
                .orElseThrow(() -> new IOException(name + " has no method " + methodName)));
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        Files.write(folder.resolve(name), writer.toByteArray());
    }

    /** The library that started our agent would start a test's too, which could read the code of a loaded class. */
    private static void refuse(MethodNode method) {
        String error = "java/lang/UnsupportedOperationException";
        InsnList code = new InsnList();
        code.add(new TypeInsnNode(Opcodes.NEW, error));
        code.add(new InsnNode(Opcodes.DUP));
        code.add(new LdcInsnNode("Agents are not available to this test"));
        code.add(new MethodInsnNode(Opcodes.INVOKESPECIAL, error, "<init>", "(Ljava/lang/String;)V"));
        code.add(new InsnNode(Opcodes.ATHROW));
        method.instructions = code;
        method.tryCatchBlocks.clear();
        method.localVariables = null;
    }

    private static void showLauncher(MethodNode method) {
        String type = "(Ljava/lang/String;)Ljava/lang/String;";
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction.getOpcode() == Opcodes.GETFIELD) {
                method.instructions.insert(
                        instruction, new MethodInsnNode(Opcodes.INVOKESTATIC, SHARED + "Agent", "shownCommand", type));
            }
        }
    }
}
