package branchmark.shared;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Goes through the leaves of a value, to list them or to change some. `src/execution/watching.ts` says what a leaf is. */
final class Walk {
    static final int ROOT = 0;
    private static final int MOST_LEVELS = 8;
    private static final Pattern PHRASE =
            Pattern.compile("(?i)[a-z0-9][^a-z0-9]+[a-z0-9]{2}|[a-z0-9]{2}[^a-z0-9]+[a-z0-9]|[a-z0-9]{12}");

    interface Visitor {
        /** Returns whether to change the leaf. */
        boolean visit(int path, String sort, String text);
    }

    private final Visitor visitor;
    private final Changes changes;
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private int room;

    Walk(int room, Visitor visitor, Changes changes) {
        this.room = room;
        this.visitor = visitor;
        this.changes = changes;
    }

    /** Returns the value, or what is to take its place. */
    Object over(Object value) throws ReflectiveOperationException {
        return over(value, ROOT, 0);
    }

    private Object over(Object value, int path, int level) throws ReflectiveOperationException {
        room--;
        String text = Values.textOf(value);
        if (text != null) {
            return visitor.visit(path, sortOf(value), text) ? changes.scalar(value) : value;
        }
        if (level > MOST_LEVELS || !seen.add(value)) {
            return value;
        }
        if (Values.isCollection(value)) {
            return overCollection(value, path, level + 1);
        }
        // A lambda's class is named after its address.
        visitor.visit(path, "fixed", value.getClass().isSynthetic() ? "lambda" : value.getClass().getName());
        if (value instanceof Throwable) {
            String message = ((Throwable) value).getMessage();
            Object changed = over(message, step(path, "message"), level + 1);
            return changed == message ? value : value.getClass().getConstructor(String.class).newInstance(changed);
        }
        if (value instanceof Optional) {
            Object old = ((Optional<?>) value).orElse(null);
            Object changed = over(old, step(path, "value"), level + 1);
            return changed == old ? value : Optional.of(changed);
        }
        if (Values.isJdk(value, Map.Entry.class)) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
            Object key = over(entry.getKey(), step(path, "key"), level + 1);
            Object item = over(entry.getValue(), step(path, "value"), level + 1);
            return key == entry.getKey() && item == entry.getValue() ? value : Changes.entry(key, item);
        }
        overFields(value, path, level + 1);
        return value;
    }

    private void overFields(Object value, int path, int level) throws ReflectiveOperationException {
        for (Field field : Values.fieldsOf(value)) {
            if (room <= 0) {
                return;
            }
            Object old = field.get(value);
            Object changed = over(old, step(path, field.getName()), level);
            if (changed != old) {
                field.set(value, changed);
            }
        }
    }

    private Object overCollection(Object value, int path, int level) throws ReflectiveOperationException {
        int size = Values.sizeOf(value);
        boolean isResized = visitor.visit(path, size > 0 ? "size" : "fixed", "size " + size);
        Map<Integer, Object> replaced = new TreeMap<>();
        Iterator<?> items = iterate(value);
        for (int index = 0; room > 0 && items.hasNext(); index++) {
            Object old = items.next();
            // The items of a set have no order, so they share a path.
            String key = value instanceof Set ? "" : String.valueOf(index);
            if (value instanceof Map) {
                key = Values.textOf(((Map.Entry<?, ?>) old).getKey());
                old = ((Map.Entry<?, ?>) old).getValue();
            }
            Object changed = over(old, step(path, "[" + key), level);
            if (changed != old) {
                replaced.put(index, changed);
            }
        }
        Object result = replaced.isEmpty() ? value : withReplaced(value, replaced);
        return isResized ? changes.size(result) : result;
    }

    private Object withReplaced(Object value, Map<Integer, Object> replaced) {
        List<Object> items = Changes.itemsOf(value);
        List<Object> removed = new ArrayList<>();
        replaced.forEach((index, changed) -> {
            if (value instanceof Map) {
                Map.Entry<?, ?> old = (Map.Entry<?, ?>) items.get(index);
                removed.add(old.getValue());
                items.set(index, Changes.entry(old.getKey(), changed));
            } else {
                removed.add(items.set(index, changed));
            }
        });
        Object result = Changes.refilled(value, items);
        // A test may rightly say that a value is not among the items, so one way keeps them all.
        for (Object old : changes.way.equals("append") ? removed : List.of()) {
            result = changes.withItem(result, old);
        }
        return result;
    }

    private static Iterator<?> iterate(Object collection) {
        if (collection instanceof Map) {
            return ((Map<?, ?>) collection).entrySet().iterator();
        }
        if (collection instanceof Collection) {
            return ((Collection<?>) collection).iterator();
        }
        return IntStream.range(0, Array.getLength(collection))
                .mapToObj(index -> Array.get(collection, index))
                .iterator();
    }

    private static int step(int path, String name) {
        return Integer.rotateLeft(path * 0x01000193, 13) ^ (name + ".").hashCode();
    }

    private static String sortOf(Object value) {
        if (Values.isEmpty(value) || value instanceof Boolean || value instanceof Enum || value instanceof Class) {
            return "fixed";
        }
        if (value instanceof Number) {
            return "number";
        }
        return value instanceof String && PHRASE.matcher((String) value).find() ? "phrase" : "text";
    }
}
