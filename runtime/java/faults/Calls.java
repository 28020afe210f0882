package branchmark.faults;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Prints a line "CALLER CALLED" for each call between the methods of the classes in the given folders. */
public final class Calls {
    private final Map<String, ClassNode> classes = new HashMap<>();
    private final Set<String> lines = new LinkedHashSet<>();

    private Calls() {}

    public static void main(String[] folders) throws IOException {
        Calls calls = new Calls();
        for (String folder : folders) {
            calls.read(Path.of(folder));
        }
        for (ClassNode type : calls.classes.values()) {
            type.methods.forEach(method -> calls.addCallsOf(type, method));
        }
        PrintStream out = new PrintStream(System.out, false, StandardCharsets.UTF_8);
        calls.lines.forEach(out::println);
        out.flush();
    }

    private void read(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : (Iterable<Path>) files.filter(path -> path.toString().endsWith(".class"))::iterator) {
                ClassNode type = new ClassNode();
                try {
                    new ClassReader(Files.readAllBytes(file)).accept(type, ClassReader.SKIP_DEBUG);
                } catch (RuntimeException notAClass) {
                    // A resource may have such a name.
                    continue;
                }
                classes.put(type.name, type);
            }
        }
    }

    private void addCallsOf(ClassNode type, MethodNode method) {
        String caller = nameOf(type, method.name);
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof MethodInsnNode) {
                MethodInsnNode call = (MethodInsnNode) instruction;
                addCall(caller, call.owner, call.name, call.desc);
            } else if (instruction instanceof InvokeDynamicInsnNode) {
                // A method is taken to call the lambdas that it makes.
                for (Object argument : ((InvokeDynamicInsnNode) instruction).bsmArgs) {
                    if (argument instanceof Handle) {
                        Handle lambda = (Handle) argument;
                        addCall(caller, lambda.getOwner(), lambda.getName(), lambda.getDesc());
                    }
                }
            }
        }
        // A call of a method may lead to any that overrides it.
        if (!method.name.startsWith("<")) {
            for (String parent : parentsOf(type)) {
                for (ClassNode declarer : declarersOf(parent, method.name, method.desc)) {
                    lines.add(nameOf(declarer, method.name) + " " + caller);
                }
            }
        }
    }

    private void addCall(String caller, String owner, String name, String descriptor) {
        for (ClassNode declarer : declarersOf(owner, name, descriptor)) {
            lines.add(caller + " " + nameOf(declarer, name));
        }
    }

    /** The class itself if it declares the method, or else its nearest ancestors that do. */
    private List<ClassNode> declarersOf(String owner, String name, String descriptor) {
        ClassNode type = classes.get(owner);
        if (type == null) {
            return List.of();
        }
        if (type.methods.stream().anyMatch(method -> method.name.equals(name) && method.desc.equals(descriptor))) {
            return List.of(type);
        }
        List<ClassNode> declarers = new ArrayList<>();
        for (String parent : parentsOf(type)) {
            declarers.addAll(declarersOf(parent, name, descriptor));
        }
        return declarers;
    }

    private static List<String> parentsOf(ClassNode type) {
        List<String> parents = new ArrayList<>(type.interfaces);
        parents.add(type.superName);
        return parents;
    }

    private static String nameOf(ClassNode type, String method) {
        return type.name.replace('/', '.') + "." + method;
    }
}
