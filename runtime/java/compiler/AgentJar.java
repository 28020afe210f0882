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

/** Adds to the folder of compiled classes the jars of the agent and the runner, and two changed classes of the JDK. */
public final class AgentJar {
    private static final String SHARED = "branchmark/shared/";

    private AgentJar() {}

    public static void main(String[] arguments) throws IOException {
        Path classes = Path.of(arguments[0]);
        writeJar(classes, "agent.jar", SHARED, agentManifest());
        writeJar(classes, "runner.jar", "branchmark/runner/", new Manifest());
        Path changed = Files.createDirectory(classes.resolve("changed"));
        change(changed, Agent.AGENT_STARTER, "loadClassAndStartAgent", AgentJar::refuse);
        change(changed, Agent.PROCESS_INFO, "command", AgentJar::showLauncher);
    }

    private static Manifest agentManifest() {
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.putValue("Manifest-Version", "1.0");
        attributes.putValue("Premain-Class", Agent.class.getName());
        attributes.putValue("Can-Redefine-Classes", "true");
        attributes.putValue("Can-Retransform-Classes", "true");
        return manifest;
    }

    private static void writeJar(Path classes, String name, String folder, Manifest manifest) throws IOException {
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(classes.resolve(name)), manifest);
                DirectoryStream<Path> files = Files.newDirectoryStream(classes.resolve(folder))) {
            for (Path file : files) {
                jar.putNextEntry(new JarEntry(folder + file.getFileName()));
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
