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
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Tells what a value is. A project's objects are read by their fields, and never through their methods. */
final class Values {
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

    private Values() {}

    static boolean isFromJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getPlatformClassLoader();
    }

    static List<Field> fieldsOf(Object value) {
        return FIELDS.get(value.getClass());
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

    /** All that there is to know of a value without parts. Null for any other. */
    static String textOf(Object value) {
        if (value == null || value instanceof Enum) {
            return value == null ? "null" : ((Enum<?>) value).name();
        }
        if (!isFromJdk(value.getClass())) {
            return null;
        }
        if (value instanceof Calendar) {
            return "calendar " + ((Calendar) value).getTimeInMillis();
        }
        return SIMPLE.stream().anyMatch(simple -> simple.isInstance(value)) ? value.toString() : null;
    }

    static boolean isJdk(Object value, Class<?> type) {
        return type.isInstance(value) && isFromJdk(value.getClass());
    }

    static boolean isCollection(Object value) {
        return value.getClass().isArray() || isJdk(value, Collection.class) || isJdk(value, Map.class);
    }

    static int sizeOf(Object collection) {
        if (collection instanceof Map) {
            return ((Map<?, ?>) collection).size();
        }
        return collection instanceof Collection ? ((Collection<?>) collection).size() : Array.getLength(collection);
    }
}
