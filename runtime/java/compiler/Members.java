package branchmark.compiler;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** What other source files can see of a class. */
final class Members {
    private static final int HIDDEN = Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC;
    private static final int EXPORTED = Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED;
    private static final List<String> IN_OBJECT =
            List.of("equals(Ljava/lang/Object;)Z", "hashCode()I", "toString()Ljava/lang/String;");

    private Members() {}

    /** The members that only one of the two has, or that they have in different forms. */
    static List<Map<String, Object>> changes(byte[] before, byte[] after) {
        Map<String, Map<String, Object>> old = membersOf(before);
        Map<String, Map<String, Object>> changed = membersOf(after);
        old.forEach((form, member) -> {
            if (changed.remove(form) == null) {
                changed.put(form, member);
            }
        });
        return new ArrayList<>(changed.values());
    }

    private static Map<String, Map<String, Object>> membersOf(byte[] bytes) {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, ClassReader.SKIP_CODE);
        Map<String, Map<String, Object>> members = new TreeMap<>();
        // Anonymous and local classes are numbered anew when code moves, and nothing outside can name them.
        if (type.outerClass != null || (type.access & Opcodes.ACC_SYNTHETIC) != 0) {
            return members;
        }
        String simpleName = type.name.replaceAll(".*[/$]", "");
        add(members, type.access, simpleName, type.superName + type.interfaces + type.signature, true);
        for (FieldNode field : type.fields) {
            add(members, field.access, field.name, field.desc + field.signature + field.value, true);
        }
        for (MethodNode method : type.methods) {
            if (!method.name.equals("<clinit>")) {
                String name = method.name.equals("<init>") ? simpleName : method.name;
                String form = method.desc + method.signature + method.exceptions;
                add(members, method.access, name, form, !IN_OBJECT.contains(method.name + method.desc));
            }
        }
        return members;
    }

    /** `binds` is false where callers compile to the same thing with or without the member. */
    private static void add(
            Map<String, Map<String, Object>> members, int access, String name, String form, boolean binds) {
        if ((access & HIDDEN) == 0) {
            Map<String, Object> member = Map.of("name", name, "exported", (access & EXPORTED) != 0, "binds", binds);
            members.put(access + " " + name + " " + form, member);
        }
    }
}
