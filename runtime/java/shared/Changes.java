package branchmark.shared;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.StringWriter;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The changes that a watched run makes to one value. `src/execution/watching.ts` describes them and their ways. */
@SuppressWarnings("unchecked")
final class Changes {
    private static final String FILLER = "x";
    private static final Map<String, Integer> STEPS = Map.of("append", 1, "prepend", 2, "remove", -1);
    /** Where in a text the other ways change a character. */
    private static final Map<String, Double> PLACES = Map.of("first", 0.0, "middle", 0.5, "last", 1.0);

    final String way;
    private final int step;

    Changes(String way) {
        this.way = way;
        step = STEPS.getOrDefault(way, 0);
    }

    Object size(Object collection) {
        List<Object> items = itemsOf(collection);
        Object last = items.get(items.size() - 1);
        if (collection instanceof Map) {
            return withItem(collection, ((Map.Entry<?, ?>) last).getValue());
        }
        return withItem(collection, collection instanceof Set ? unused((Set<?>) collection, last) : last);
    }

    Object withItem(Object collection, Object item) {
        List<Object> items = itemsOf(collection);
        if (!(collection instanceof Map)) {
            return refilled(collection, resized(items, item));
        }
        Object key = unused(((Map<?, ?>) collection).keySet(), ((Map.Entry<?, ?>) items.get(0)).getKey());
        return refilled(collection, resized(items, entry(key, item)));
    }

    /** It stays lazy, so that the calls which fill it are still reported. */
    Object stream(Object stream) {
        return step == 0 ? stream : Stream.of((Stream<Object>) stream).flatMap(this::resizedStream);
    }

    static Object opposite(Object value) {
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
            return refilled(value, List.of(entry(FILLER, FILLER)));
        }
        if (value != null && value.getClass().isArray()) {
            return Array.newInstance(value.getClass().getComponentType(), 1);
        }
        if (value instanceof Optional) {
            return Optional.of(FILLER);
        }
        return value instanceof Collection ? refilled(value, List.of(FILLER)) : FILLER;
    }

    Object scalar(Object value) {
        if (PLACES.containsKey(way)) {
            return respelled((String) value);
        }
        if (value instanceof Temporal) {
            Temporal time = (Temporal) value;
            return time.plus(step, time.isSupported(ChronoUnit.DAYS) ? ChronoUnit.DAYS : ChronoUnit.SECONDS);
        }
        if (value instanceof Duration) {
            return ((Duration) value).plusSeconds(step);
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

    private String respelled(String text) {
        int[] places = Pattern.compile("[a-zA-Z0-9]").matcher(text).results().mapToInt(MatchResult::start).toArray();
        int at = places[(int) (PLACES.get(way) * (places.length - 1))];
        char old = text.charAt(at);
        String letters = Character.isUpperCase(old) ? "AB" : "ab";
        String pair = Character.isDigit(old) ? "12" : letters;
        return text.substring(0, at) + pair.charAt(old == pair.charAt(0) ? 1 : 0) + text.substring(at + 1);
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

    /** A map's items are copies of its entries. */
    static List<Object> itemsOf(Object value) {
        List<Object> items = new ArrayList<>();
        if (value instanceof Map) {
            ((Map<?, ?>) value).forEach((key, item) -> items.add(entry(key, item)));
        } else if (value instanceof Collection) {
            items.addAll((Collection<?>) value);
        } else {
            for (int index = 0; index < Array.getLength(value); index++) {
                items.add(Array.get(value, index));
            }
        }
        return items;
    }

    static Map.Entry<Object, Object> entry(Object key, Object value) {
        return new AbstractMap.SimpleEntry<>(key, value);
    }

    /** In place where that can be, so that it stays the same object. */
    static Object refilled(Object value, List<Object> items) {
        if (value instanceof Map) {
            return refilledMap((Map<Object, Object>) value, items);
        }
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

    private static Object refilledMap(Map<Object, Object> map, List<Object> entries) {
        Map<Object, Object> filled = new LinkedHashMap<>();
        for (Object entry : entries) {
            filled.put(((Map.Entry<?, ?>) entry).getKey(), ((Map.Entry<?, ?>) entry).getValue());
        }
        try {
            map.clear();
            map.putAll(filled);
            return map;
        } catch (UnsupportedOperationException unmodifiable) {
            return filled;
        }
    }
}
