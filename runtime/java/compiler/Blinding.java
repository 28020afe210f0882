package branchmark.compiler;

import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Merges two twins into classes that have the members of both and no line numbers. A method that differs holds both
 * bodies, in a random order, and one constant in its code picks between them. So size, shape and stack frames are the
 * same whichever behaviour is asked for.
 */
final class Blinding {
    private static final int DIRECT = Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC;
    private static final Random CHANCE = new SecureRandom();

    private Blinding() {}

    /** Both maps have the same names. `behaviour` is 0 for that of `shown`, and 1 for that of `other`. */
    static Map<String, ?> blind(Map<String, byte[]> shown, Map<String, byte[]> other, int behaviour) {
        Map<String, byte[]> classes = new HashMap<>();
        try {
            for (String name : shown.keySet()) {
                ClassNode merged = read(shown.get(name));
                merge(merged, read(other.get(name)), behaviour);
                ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
                merged.accept(writer);
                classes.put(name, writer.toByteArray());
            }
        } catch (IndexOutOfBoundsException tooLarge) {
            return Map.of("problem", tooLarge.toString());
        }
        return Map.of("classes", classes);
    }

    private static ClassNode read(byte[] bytes) {
        ClassNode type = new ClassNode();
        // SKIP_DEBUG would also drop parameter names, which programs read.
        new ClassReader(bytes).accept(type, ClassReader.EXPAND_FRAMES);
        for (MethodNode method : type.methods) {
            method.localVariables = null;
            method.visibleLocalVariableAnnotations = null;
            method.invisibleLocalVariableAnnotations = null;
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (instruction instanceof LineNumberNode) {
                    method.instructions.remove(instruction);
                }
            }
        }
        return type;
    }

    private static void merge(ClassNode shown, ClassNode other, int behaviour) {
        for (FieldNode field : other.fields) {
            if (shown.fields.stream().noneMatch(own -> own.name.equals(field.name) && own.desc.equals(field.desc))) {
                shown.fields.add(field);
            }
        }
        if (other.nestMembers != null) {
            List<String> members = new ArrayList<>(other.nestMembers);
            members.addAll(shown.nestMembers == null ? List.of() : shown.nestMembers);
            shown.nestMembers = new ArrayList<>(new LinkedHashSet<>(members));
        }
        for (MethodNode method : shown.methods) {
            MethodNode twin = find(other, method);
            if (twin != null && !Arrays.equals(codeOf(method), codeOf(twin))) {
                join(shown.name, method, method, twin, behaviour);
            }
        }
        for (MethodNode method : other.methods) {
            if (find(shown, method) != null) {
                continue;
            }
            // Where the shown twin lacks an override, calls went to the superclass.
            if ((method.access & DIRECT) == 0 && !method.name.equals("<init>") && method.instructions.size() > 0) {
                join(shown.name, method, callToSuper(shown, method), method, behaviour);
            }
            shown.methods.add(method);
        }
    }

    private static MethodNode find(ClassNode type, MethodNode like) {
        return type.methods.stream()
                .filter(method -> method.name.equals(like.name) && method.desc.equals(like.desc))
                .findFirst()
                .orElse(null);
    }

    /** The method alone in a class, so that its constant pool depends on nothing else. */
    private static byte[] codeOf(MethodNode method) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(Opcodes.V1_8, 0, "Alone", null, "java/lang/Object", null);
        method.accept(writer);
        method.instructions.resetLabels();
        return writer.toByteArray();
    }

    private static MethodNode callToSuper(ClassNode type, MethodNode like) {
        MethodNode method = new MethodNode();
        method.instructions.add(new VarInsnNode(Opcodes.ALOAD, 0));
        int slot = 1;
        for (Type parameter : Type.getArgumentTypes(like.desc)) {
            method.instructions.add(new VarInsnNode(parameter.getOpcode(Opcodes.ILOAD), slot));
            slot += parameter.getSize();
        }
        method.instructions.add(new MethodInsnNode(Opcodes.INVOKESPECIAL, type.superName, like.name, like.desc, false));
        method.instructions.add(new InsnNode(Type.getReturnType(like.desc).getOpcode(Opcodes.IRETURN)));
        method.tryCatchBlocks = new ArrayList<>();
        return method;
    }

    private static void join(String owner, MethodNode into, MethodNode shown, MethodNode other, int behaviour) {
        boolean shownFirst = CHANCE.nextBoolean();
        MethodNode first = shownFirst ? shown : other;
        MethodNode second = shownFirst ? other : shown;
        LabelNode later = new LabelNode();
        InsnList code = new InsnList();
        code.add(new InsnNode(shownFirst == (behaviour == 0) ? Opcodes.ICONST_1 : Opcodes.ICONST_0));
        code.add(new JumpInsnNode(Opcodes.IFEQ, later));
        pad(code);
        code.add(first.instructions);
        code.add(later);
        code.add(entryFrame(owner, into));
        pad(code);
        code.add(second.instructions);
        into.instructions = code;
        into.tryCatchBlocks.addAll((into == shown ? other : shown).tryCatchBlocks);
        Tracing.addProbe(into, 0);
    }

    /** A stack walk shows where in its code each caller is. This also keeps two frames from sharing an offset. */
    private static void pad(InsnList code) {
        for (int count = 1 + CHANCE.nextInt(512); count > 0; count--) {
            code.add(new InsnNode(Opcodes.NOP));
        }
    }

    private static FrameNode entryFrame(String owner, MethodNode method) {
        List<Object> locals = new ArrayList<>();
        if ((method.access & Opcodes.ACC_STATIC) == 0) {
            locals.add(method.name.equals("<init>") ? Opcodes.UNINITIALIZED_THIS : owner);
        }
        for (Type parameter : Type.getArgumentTypes(method.desc)) {
            locals.add(frameType(parameter));
        }
        return new FrameNode(Opcodes.F_NEW, locals.size(), locals.toArray(), 0, new Object[0]);
    }

    static Object frameType(Type type) {
        switch (type.getSort()) {
            case Type.FLOAT:
                return Opcodes.FLOAT;
            case Type.LONG:
                return Opcodes.LONG;
            case Type.DOUBLE:
                return Opcodes.DOUBLE;
            case Type.ARRAY:
            case Type.OBJECT:
                return type.getInternalName();
            default:
                return Opcodes.INTEGER;
        }
    }
}
