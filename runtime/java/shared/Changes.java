package branchmark.shared;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.StringWriter;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The changes that a watched run makes to a value. `src/execution/watching.ts` describes them and their ways.
 * A collection or an object is changed in place where it can be, so that it stays the same object.
 */
@SuppressWarnings("unchecked")
final class Changes {
    private static final String FILLER = "x";
    private static final int OBJECT_LEVELS = 3;
    private static final Map<String, Integer> STEPS = Map.of("append", 1, "prepend", 2, "remove", -1, "wrap", 0);

    private final String way;
    private final int step;

    Changes(String way) {
        this.way = way;
        step = STEPS.get(way);
    }

    Object whole(Object value) throws ReflectiveOperationException {
        if (step == 0 || Values.isEmpty(value)) {
            return value;
        }
        if (value instanceof Throwable) {
            return value.getClass().getConstructor(String.class).newInstance(scalar(((Throwable) value).getMessage()));
        }
        if (value instanceof Stream) {
            // It stays lazy, so that the calls which fill it are still reported.
            return Stream.of((Stream<Object>) value).flatMap(this::resizedStream);
        }
        if (isJdk(value, Map.class)) {
            List<Map.Entry<Object, Object>> entries = entriesOf(value);
            Map.Entry<Object, Object> last = entries.get(entries.size() - 1);
            Object key = unused(((Map<?, ?>) value).keySet(), last.getKey());
            return refilledMap(value, resized(entries, entry(key, last.getValue())));
        }
        if (!hasItems(value)) {
            return parts(value, OBJECT_LEVELS);
        }
        List<Object> items = itemsOf(value);
        Object last = items.get(items.size() - 1);
        return refilled(value, resized(items, value instanceof Set ? unused((Set<?>) value, last) : last));
    }

    Object parts(Object value) throws ReflectiveOperationException {
        return step == 0 || Values.isEmpty(value) ? value : parts(value, OBJECT_LEVELS);
    }

    void state(Object[] values) throws ReflectiveOperationException {
        for (Object value : values) {
            // An array's length is fixed, and a new one would not reach the test.
            if (value != null && value.getClass().isArray()) {
                parts(value);
            } else if (!(value instanceof Stream || value instanceof Throwable)) {
                whole(value);
            }
        }
    }

    Object opposite(Object value) throws ReflectiveOperationException {
        if (value instanceof Boolean) {
            return !(Boolean) value;
        }
        if (value instanceof Number || value instanceof Character) {
            return Values.isEmpty(value) ? plus(value, 2) : value;
        }
        if (!Values.isEmpty(value)) {
            return null;
        }
        if (value instanceof Map) {
            return refilledMap(value, List.of(entry(FILLER, FILLER)));
        }
        if (value != null && value.getClass().isArray()) {
            return Array.newInstance(value.getClass().getComponentType(), 1);
        }
        if (value instanceof Optional) {
            return Optional.of(FILLER);
        }
        return value instanceof Collection ? refilled(value, List.of(FILLER)) : FILLER;
    }

    private Object parts(Object value, int levels) throws ReflectiveOperationException {
        if (isJdk(value, Map.class)) {
            List<Map.Entry<Object, Object>> entries = new ArrayList<>();
            for (Map.Entry<Object, Object> old : entriesOf(value)) {
                entries.add(entry(old.getKey(), part(old.getValue(), levels)));
                if (way.equals("append")) {
                    entries.add(entry(unused(((Map<?, ?>) value).keySet(), old.getKey()), old.getValue()));
                }
            }
            return refilledMap(value, entries);
        }
        if (hasItems(value)) {
            return refilled(value, changedItems(value));
        }
        if (isJdk(value, Optional.class)) {
            return Optional.of(part(((Optional<?>) value).get(), levels));
        }
        if (Values.isFromJdk(value.getClass())) {
            return scalar(value);
        }
        for (Field field : Values.fieldsOf(value)) {
            try {
                field.set(value, part(field.get(value), levels));
            } catch (ReflectiveOperationException | RuntimeException unchangeable) {
                continue;
            }
        }
        return value;
    }

    private Object part(Object value, int levels) throws ReflectiveOperationException {
        if (Values.isEmpty(value)) {
            return value;
        }
        if (value.getClass().isArray() || Values.isFromJdk(value.getClass())) {
            return value instanceof Stream ? value : whole(value);
        }
        return levels > 1 ? parts(value, levels - 1) : value;
    }

    /** A test may rightly say that a value is not among the items, so one way keeps them all. */
    private List<Object> changedItems(Object value) {
        List<Object> old = itemsOf(value);
        if (way.equals("append") && value.getClass().isArray()) {
            if (old.size() > 1 && new LinkedHashSet<>(old).size() == 1) {
                old.set(0, scalar(old.get(0)));
            }
            Collections.rotate(old, 1);
            return old;
        }
        List<Object> items = old.stream().map(this::scalar).collect(Collectors.toList());
        if (way.equals("append")) {
            items.addAll(old);
        }
        return items;
    }

    private Object scalar(Object value) {
        if (Values.isEmpty(value) || !Values.isFromJdk(value.getClass())) {
            return value;
        }
        if (value instanceof String) {
            return resized((String) value);
        }
        if (value instanceof File) {
            return new File(((File) value).getParentFile(), resized(((File) value).getName()));
        }
        if (value instanceof Path) {
            return ((Path) value).resolveSibling(resized(String.valueOf(((Path) value).getFileName())));
        }
        changeInPlace(value instanceof StringWriter ? ((StringWriter) value).getBuffer() : value);
        return plus(value, step);
    }

    private void changeInPlace(Object value) {
        if (value instanceof StringBuilder) {
            ((StringBuilder) value).replace(0, Integer.MAX_VALUE, resized(value.toString()));
        } else if (value instanceof StringBuffer) {
            ((StringBuffer) value).replace(0, Integer.MAX_VALUE, resized(value.toString()));
        } else if (value instanceof ByteArrayOutputStream && ((ByteArrayOutputStream) value).size() > 0) {
            ByteArrayOutputStream stream = (ByteArrayOutputStream) value;
            List<Object> bytes = resized(itemsOf(stream.toByteArray()), (byte) FILLER.charAt(0));
            stream.reset();
            bytes.forEach(one -> stream.write((Byte) one));
        } else if (value instanceof Date) {
            ((Date) value).setTime(((Date) value).getTime() + TimeUnit.DAYS.toMillis(step));
        } else if (value instanceof Calendar) {
            ((Calendar) value).add(Calendar.DATE, step);
        }
    }

    private static Object plus(Object value, int step) {
        // Adding 1 to a large float does nothing.
        double factor = 1 + step / 100.0;
        switch (value.getClass().getName()) {
            case "java.lang.Integer":
                return (Integer) value + step;
            case "java.lang.Long":
                return (Long) value + step;
            case "java.lang.Short":
                return (short) ((Short) value + step);
            case "java.lang.Byte":
                return (byte) ((Byte) value + step);
            case "java.lang.Character":
                return (char) ((Character) value + step);
            case "java.lang.Double":
                return Values.isEmpty(value) ? step : (Double) value * factor;
            case "java.lang.Float":
                return (float) (Values.isEmpty(value) ? step : (Float) value * factor);
            case "java.math.BigInteger":
                return ((BigInteger) value).add(BigInteger.valueOf(step));
            case "java.math.BigDecimal":
                return ((BigDecimal) value).add(BigDecimal.valueOf(step));
            default:
                return value;
        }
    }

    private Stream<Object> resizedStream(Stream<Object> stream) {
        List<Object> items = stream.collect(Collectors.toList());
        return items.isEmpty() ? Stream.empty() : resized(items, items.get(0)).stream();
    }

    private String resized(String text) {
        if (way.equals("remove")) {
            return text.isEmpty() ? text : new StringBuilder(text).deleteCharAt(text.length() / 2).toString();
        }
        return way.equals("append") ? text + FILLER : FILLER + text;
    }

    private <T> List<T> resized(List<T> items, T extra) {
        if (way.equals("remove")) {
            items.remove(items.size() / 2);
        } else {
            items.add(way.equals("append") ? items.size() : 0, extra);
        }
        return items;
    }

    /** A key that is like those in use, so that they can still be sorted. */
    private static Object unused(Set<?> keys, Object like) {
        Object key = like;
        for (int tries = keys.size(); tries > 0 && key != null && keys.contains(key); tries--) {
            key = key instanceof String ? key + FILLER : plus(key, 1);
        }
        return key;
    }

    private static boolean isJdk(Object value, Class<?> type) {
        return type.isInstance(value) && Values.isFromJdk(value.getClass());
    }

    private static boolean hasItems(Object value) {
        return value.getClass().isArray() || isJdk(value, Collection.class);
    }

    private static List<Object> itemsOf(Object value) {
        if (value instanceof Collection) {
            return new ArrayList<>((Collection<?>) value);
        }
        List<Object> items = new ArrayList<>();
        for (int index = 0; index < Array.getLength(value); index++) {
            items.add(Array.get(value, index));
        }
        return items;
    }

    private static Map.Entry<Object, Object> entry(Object key, Object value) {
        return new AbstractMap.SimpleEntry<>(key, value);
    }

    private static List<Map.Entry<Object, Object>> entriesOf(Object map) {
        List<Map.Entry<Object, Object>> entries = new ArrayList<>();
        ((Map<?, ?>) map).forEach((key, value) -> entries.add(entry(key, value)));
        return entries;
    }

    private static Object refilled(Object value, List<Object> items) {
        if (value.getClass().isArray()) {
            boolean fits = Array.getLength(value) == items.size();
            Object array = fits ? value : Array.newInstance(value.getClass().getComponentType(), items.size());
            for (int index = 0; index < items.size(); index++) {
                Array.set(array, index, items.get(index));
            }
            return array;
        }
        try {
            ((Collection<?>) value).clear();
            ((Collection<Object>) value).addAll(items);
            return value;
        } catch (UnsupportedOperationException unmodifiable) {
            return value instanceof Set ? new LinkedHashSet<>(items) : new ArrayList<>(items);
        }
    }

    private static Object refilledMap(Object value, List<Map.Entry<Object, Object>> entries) {
        Map<Object, Object> filled = new LinkedHashMap<>();
        entries.forEach(entry -> filled.put(entry.getKey(), entry.getValue()));
        try {
            ((Map<?, ?>) value).clear();
            ((Map<Object, Object>) value).putAll(filled);
            return value;
        } catch (UnsupportedOperationException unmodifiable) {
            return filled;
        }
    }
}
