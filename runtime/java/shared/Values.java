package branchmark.shared;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.StringWriter;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Takes values apart and digests them. A project's objects are read by their fields, and never through their methods. */
final class Values {
    private static final int MOST_LEVELS = 8;
    /** Their text says all about them. */
    private static final List<Class<?>> SIMPLE = List.of(
            Boolean.class, Character.class, Number.class, CharSequence.class, StringWriter.class, File.class,
            ByteArrayOutputStream.class, Path.class, URI.class, Date.class, TemporalAccessor.class,
            TemporalAmount.class, Locale.class, Charset.class, Class.class);

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> owner = type; !isFromJdk(owner); owner = owner.getSuperclass()) {
                for (Field field : owner.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                        fields.add(field);
                    }
                }
            }
            return fields;
        }
    };

    private int room;

    private Values(int room) {
        this.room = room;
    }

    static boolean isFromJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getPlatformClassLoader();
    }

    static List<Field> fieldsOf(Object value) {
        return value instanceof Enum || value.getClass().isArray() ? List.of() : FIELDS.get(value.getClass());
    }

    static boolean isEmpty(Object value) {
        if (value == null || value.getClass().isArray()) {
            return value == null || Array.getLength(value) == 0;
        }
        if (!isFromJdk(value.getClass())) {
            return false;
        }
        if (value instanceof Number) {
            double number = ((Number) value).doubleValue();
            return number == 0 || number == -1 || Double.isNaN(number);
        }
        return value.equals('\0')
                || value.equals(Optional.empty())
                || value instanceof CharSequence && ((CharSequence) value).length() == 0
                || value instanceof Collection && ((Collection<?>) value).isEmpty()
                || value instanceof Map && ((Map<?, ?>) value).isEmpty();
    }

    /** Reads up to `room` values. Equal content gives an equal digest in every process. */
    static int digest(Object value, int room) throws IllegalAccessException {
        return new Values(room).of(value, 0);
    }

    private int of(Object value, int level) throws IllegalAccessException {
        room--;
        if (value == null || level > MOST_LEVELS) {
            return 0;
        }
        int digest = summaryOf(value).hashCode();
        // The order of a set can depend on addresses.
        boolean ordered = !(value instanceof Set || value instanceof Map);
        for (Object part : partsOf(value)) {
            if (room <= 0) {
                break;
            }
            digest = (ordered ? 31 * digest : digest) + Integer.rotateLeft(of(part, level + 1) * 0x01000193, 13);
        }
        return digest;
    }

    private static String summaryOf(Object value) {
        Class<?> type = value.getClass();
        if (value instanceof Enum) {
            return ((Enum<?>) value).name();
        }
        if (value instanceof Throwable) {
            return type.getName() + ((Throwable) value).getMessage();
        }
        if (type.isArray()) {
            return "array " + Array.getLength(value);
        }
        if (!isFromJdk(type)) {
            // A lambda's class is named after its address.
            return type.isSynthetic() ? "lambda" : type.getName();
        }
        if (value instanceof Calendar) {
            return "calendar " + ((Calendar) value).getTimeInMillis();
        }
        if (value instanceof Collection) {
            return "collection " + ((Collection<?>) value).size();
        }
        return SIMPLE.stream().anyMatch(simple -> simple.isInstance(value)) ? value.toString() : "";
    }

    private Iterable<?> partsOf(Object value) throws IllegalAccessException {
        List<Object> parts = new ArrayList<>();
        if (value.getClass().isArray()) {
            for (int index = 0; index < Math.min(room, Array.getLength(value)); index++) {
                parts.add(Array.get(value, index));
            }
            return parts;
        }
        if (!isFromJdk(value.getClass())) {
            for (Field field : fieldsOf(value)) {
                parts.add(field.get(value));
            }
            return parts;
        }
        if (value instanceof Map) {
            return ((Map<?, ?>) value).entrySet();
        }
        if (value instanceof Map.Entry) {
            return Arrays.asList(((Map.Entry<?, ?>) value).getKey(), ((Map.Entry<?, ?>) value).getValue());
        }
        if (value instanceof Optional) {
            return Collections.singleton(((Optional<?>) value).orElse(null));
        }
        return value instanceof Collection ? (Collection<?>) value : parts;
    }
}
