package branchmark.compiler;

import branchmark.shared.Request;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.tools.StandardJavaFileManager;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Puts a probe at the start of each method and constructor that the source spells out. */
final class Tracing {
    private final int firstFunction;
    private final List<Map<String, Object>> functions = new ArrayList<>();
    private final Map<String, List<Declared>> declared = new HashMap<>();

    Tracing(int firstFunction) {
        this.firstFunction = firstFunction;
    }

    Map<String, ?> instrument(Request request, Javac javac) throws IOException {
        try (StandardJavaFileManager manager = javac.compiler.getStandardFileManager(null, null, null)) {
            Path[] files = request.texts("files").stream().map(Javac.PROJECT::resolve).toArray(Path[]::new);
            List<String> options = request.texts("options");
            JavacTask task = (JavacTask) javac.compiler.getTask(
                    new StringWriter(), manager, null, options, null, manager.getJavaFileObjects(files));
            for (CompilationUnitTree unit : task.parse()) {
                new Finder(unit, Trees.instance(task).getSourcePositions()).scan(unit, "");
            }
        }
        Map<String, byte[]> classes = new HashMap<>();
        for (Request compiled : request.list("classes", Request.class)) {
            String name = compiled.text("name");
            ClassReader reader = new ClassReader(Files.readAllBytes(Path.of(request.text("folder"), name + ".class")));
            ClassNode type = new ClassNode();
            reader.accept(type, 0);
            for (MethodNode method : type.methods) {
                Declared function = declarationOf(method, declared.getOrDefault(compiled.text("source"), List.of()));
                if (function != null) {
                    addProbe(method, function.number);
                }
            }
            ClassWriter writer = new ClassWriter(reader, 0);
            type.accept(writer);
            classes.put(name, writer.toByteArray());
        }
        return Map.of("functions", functions, "classes", classes);
    }

    static void addProbe(MethodNode method, int function) {
        InsnList call = new InsnList();
        call.add(new LdcInsnNode(function));
        call.add(new MethodInsnNode(Opcodes.INVOKESTATIC, "branchmark/shared/Probe", "enter", "(I)V"));
        method.instructions.insert(call);
        method.maxStack = Math.max(method.maxStack, 1);
    }

    /** The innermost declaration of that name around the method's first line. */
    private static Declared declarationOf(MethodNode method, List<Declared> candidates) {
        AbstractInsnNode first = method.instructions.getFirst();
        while (first != null && !(first instanceof LineNumberNode)) {
            first = first.getNext();
        }
        if (first == null || (method.access & Opcodes.ACC_SYNTHETIC) != 0) {
            return null;
        }
        int line = ((LineNumberNode) first).line;
        Declared innermost = null;
        for (Declared candidate : candidates) {
            if (candidate.name.equals(method.name) && candidate.first <= line && line <= candidate.last) {
                innermost = candidate;
            }
        }
        return innermost;
    }

    private static final class Declared {
        String name;
        int number;
        long first;
        long last;
    }

    /** Carries the dotted name of the class that it is in. */
    private final class Finder extends TreeScanner<Void, String> {
        private final CompilationUnitTree unit;
        private final SourcePositions positions;
        private final String path;

        Finder(CompilationUnitTree unit, SourcePositions positions) {
            this.unit = unit;
            this.positions = positions;
            path = Javac.PROJECT.relativize(Path.of(unit.getSourceFile().toUri())).toString();
        }

        @Override
        public Void visitClass(ClassTree type, String outer) {
            String name = type.getSimpleName().length() == 0 ? "(anonymous)" : type.getSimpleName().toString();
            return super.visitClass(type, outer.isEmpty() ? name : outer + "." + name);
        }

        @Override
        public Void visitMethod(MethodTree method, String owner) {
            if (method.getBody() != null) {
                Declared function = new Declared();
                function.name = method.getName().toString();
                function.number = firstFunction + functions.size();
                function.first = lineAt(positions.getStartPosition(unit, method));
                function.last = lineAt(positions.getEndPosition(unit, method) - 1);
                declared.computeIfAbsent(path, absent -> new ArrayList<>()).add(function);
                Tree type = method.getReturnType();
                long line = type == null ? function.first : lineAt(positions.getEndPosition(unit, type));
                String name = owner + "." + (type == null ? owner.replaceAll(".*\\.", "") : function.name);
                functions.add(Map.of("name", name, "path", path, "line", line, "lastLine", function.last));
            }
            return super.visitMethod(method, owner);
        }

        private long lineAt(long position) {
            return unit.getLineMap().getLineNumber(position);
        }
    }
}
