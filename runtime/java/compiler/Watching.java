package branchmark.compiler;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Rewrites a method so that it hands its result to `branchmark.shared.Watcher`. */
final class Watching implements Opcodes {
    private static final String WATCHER = "branchmark/shared/Watcher";
    private static final String OBJECT = "java/lang/Object";
    private static final String THROWABLE = "java/lang/Throwable";
    /** Calls on these hand their argument out of the program. */
    private static final Set<String> WRITERS = Set.of(
            "java/io/PrintStream", "java/io/PrintWriter", "java/io/Writer", "java/io/BufferedWriter",
            "java/io/OutputStream", "java/lang/Appendable", "java/util/function/Consumer");
    /** By `Type.getSort()`. */
    private static final String[] BOXES = {
        null, "Boolean", "Character", "Byte", "Short", "Integer", "Float", "Long", "Double"
    };

    private final ClassNode owner;
    private final MethodNode method;
    private final Type result;
    /** A new local variable, which holds the call's `Watcher`. */
    private final int slot;

    private Watching(ClassNode owner, MethodNode method) {
        this.owner = owner;
        this.method = method;
        result = Type.getReturnType(method.desc);
        slot = method.maxLocals;
    }

    static Map<String, ?> watch(Map<String, byte[]> classes) {
        Map<String, byte[]> watched = new HashMap<>();
        classes.forEach((name, bytes) -> watched.put(name, watched(bytes)));
        return Map.of("classes", watched);
    }

    private static byte[] watched(byte[] bytes) {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, ClassReader.EXPAND_FRAMES);
        for (MethodNode method : type.methods) {
            boolean isOwn = (method.access & ACC_BRIDGE) == 0 && !method.name.equals("<clinit>");
            if (isOwn && method.instructions.size() > 0) {
                new Watching(type, method).rewrite();
            }
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        try {
            return writer.toByteArray();
        } catch (IndexOutOfBoundsException tooLarge) {
            return bytes;
        }
    }

    private void rewrite() {
        LabelNode start = new LabelNode();
        if (method.name.equals("<init>")) {
            AbstractInsnNode call = callOfOtherConstructor();
            if (call == null) {
                return;
            }
            method.instructions.insert(call, start);
        } else {
            method.instructions.insert(start);
        }
        LabelNode returning = new LabelNode();
        boolean isWatched = false;
        boolean returns = false;
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            isWatched |= instruction == start;
            int opcode = instruction.getOpcode();
            if (isWatched && instruction instanceof FrameNode) {
                ((FrameNode) instruction).local = withWatcher(((FrameNode) instruction).local);
            } else if (isWatched && opcode >= IRETURN && opcode <= RETURN) {
                method.instructions.set(instruction, new JumpInsnNode(GOTO, returning));
                returns = true;
            } else if (instruction instanceof MethodInsnNode) {
                watchOutput((MethodInsnNode) instruction);
            }
        }
        method.instructions.insertBefore(start, beginning());
        LabelNode throwing = new LabelNode();
        method.instructions.add(throwing);
        method.instructions.add(whenThrowing());
        method.tryCatchBlocks.add(new TryCatchBlockNode(start, throwing, throwing, null));
        if (returns) {
            method.instructions.add(returning);
            method.instructions.add(whenReturning());
        }
    }

    /** The call of `super` or `this`, which is the first of a constructor on an object that this code did not make. */
    private AbstractInsnNode callOfOtherConstructor() {
        int made = 0;
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction.getOpcode() == NEW) {
                made++;
            } else if (instruction instanceof MethodInsnNode && ((MethodInsnNode) instruction).name.equals("<init>")) {
                if (made == 0) {
                    return instruction;
                }
                made--;
            }
        }
        return null;
    }

    private List<Object> withWatcher(List<Object> locals) {
        List<Object> all = new ArrayList<>(locals);
        int used = locals.stream().mapToInt(local -> local == LONG || local == DOUBLE ? 2 : 1).sum();
        for (; used < slot; used++) {
            all.add(TOP);
        }
        all.add(WATCHER);
        return all;
    }

    private FrameNode frameWith(Object... stack) {
        Object[] locals = withWatcher(List.of()).toArray();
        return new FrameNode(F_NEW, locals.length, locals, stack.length, stack);
    }

    private InsnList beginning() {
        InsnList code = new InsnList();
        Type[] parameters = Type.getArgumentTypes(method.desc);
        boolean isStatic = (method.access & ACC_STATIC) != 0;
        // A lambda's number differs between the twins where only one of them has another.
        String name = method.name.replaceAll("\\$\\d+$", "");
        code.add(new LdcInsnNode(owner.name.substring(owner.name.lastIndexOf('/') + 1) + "." + name));
        code.add(new LdcInsnNode(parameters.length + 1));
        code.add(new TypeInsnNode(ANEWARRAY, OBJECT));
        if (!isStatic) {
            store(code, 0, Type.getObjectType(owner.name), 0);
        }
        int from = isStatic ? 0 : 1;
        for (int index = 0; index < parameters.length; index++) {
            store(code, index + 1, parameters[index], from);
            from += parameters[index].getSize();
        }
        code.add(ask("begins", "(Ljava/lang/String;[Ljava/lang/Object;)L" + WATCHER + ";"));
        code.add(new VarInsnNode(ASTORE, slot));
        return code;
    }

    private static void store(InsnList code, int index, Type type, int variable) {
        code.add(new InsnNode(DUP));
        code.add(new LdcInsnNode(index));
        code.add(new VarInsnNode(type.getOpcode(ILOAD), variable));
        box(code, type);
        code.add(new InsnNode(AASTORE));
    }

    private InsnList whenThrowing() {
        InsnList code = new InsnList();
        code.add(frameWith(THROWABLE));
        code.add(new VarInsnNode(ALOAD, slot));
        code.add(ask("threw", "(L" + THROWABLE + ";L" + WATCHER + ";)V"));
        if (result.getSize() > 0) {
            code.add(new InsnNode(zeroOf(result)));
        }
        code.add(new InsnNode(result.getOpcode(IRETURN)));
        return code;
    }

    private InsnList whenReturning() {
        InsnList code = new InsnList();
        int size = result.getSize();
        Object[] stack = size == 0 ? new Object[0] : new Object[] {Blinding.frameType(result)};
        LabelNode unchanged = new LabelNode();
        code.add(frameWith(stack));
        code.add(new InsnNode(new int[] {ACONST_NULL, DUP, DUP2}[size]));
        box(code, result);
        code.add(new VarInsnNode(ALOAD, slot));
        code.add(ask("returns", "(Ljava/lang/Object;L" + WATCHER + ";)Z"));
        code.add(new JumpInsnNode(IFEQ, unchanged));
        code.add(new VarInsnNode(ALOAD, slot));
        code.add(new MethodInsnNode(INVOKEVIRTUAL, WATCHER, "instead", "()Ljava/lang/Object;"));
        unbox(code, result);
        code.add(new InsnNode(result.getOpcode(IRETURN)));
        code.add(unchanged);
        code.add(frameWith(stack));
        code.add(new InsnNode(result.getOpcode(IRETURN)));
        return code;
    }

    private void watchOutput(MethodInsnNode call) {
        Type[] parameters = Type.getArgumentTypes(call.desc);
        if (!WRITERS.contains(call.owner) || parameters.length != 1 || call.name.equals("<init>")) {
            return;
        }
        InsnList code = new InsnList();
        box(code, parameters[0]);
        code.add(new LdcInsnNode(call.name));
        code.add(ask("passes", "(Ljava/lang/Object;Ljava/lang/String;)Ljava/lang/Object;"));
        unbox(code, parameters[0]);
        method.instructions.insertBefore(call, code);
    }

    private static MethodInsnNode ask(String name, String descriptor) {
        return new MethodInsnNode(INVOKESTATIC, WATCHER, name, descriptor);
    }

    private static int zeroOf(Type type) {
        switch (type.getSort()) {
            case Type.LONG:
                return LCONST_0;
            case Type.FLOAT:
                return FCONST_0;
            case Type.DOUBLE:
                return DCONST_0;
            default:
                return type.getSort() >= Type.ARRAY ? ACONST_NULL : ICONST_0;
        }
    }

    private static String boxOf(Type type) {
        boolean isPrimitive = type.getSort() != Type.VOID && type.getSort() < Type.ARRAY;
        return isPrimitive ? "java/lang/" + BOXES[type.getSort()] : null;
    }

    private static void box(InsnList code, Type type) {
        String box = boxOf(type);
        if (box != null) {
            code.add(new MethodInsnNode(INVOKESTATIC, box, "valueOf", "(" + type.getDescriptor() + ")L" + box + ";"));
        }
    }

    private static void unbox(InsnList code, Type type) {
        String box = boxOf(type);
        if (box != null) {
            code.add(new TypeInsnNode(CHECKCAST, box));
            code.add(new MethodInsnNode(INVOKEVIRTUAL, box, type.getClassName() + "Value", "()" + type.getDescriptor()));
        } else if (type.getSort() != Type.VOID) {
            code.add(new TypeInsnNode(CHECKCAST, type.getInternalName()));
        }
    }
}
