package branchmark.shared;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Named values from the engine. */
public final class Request {
    private final Map<String, Object> fields;

    Request(Map<String, Object> fields) {
        this.fields = fields;
    }

    public boolean has(String name) {
        return fields.containsKey(name);
    }

    /** Null where it was left out. */
    public String text(String name) {
        return (String) fields.get(name);
    }

    public int number(String name) {
        return (Integer) fields.get(name);
    }

    public byte[] bytes(String name) {
        return (byte[]) fields.get(name);
    }

    public <T> List<T> list(String name, Class<T> type) {
        List<T> items = new ArrayList<>();
        for (Object item : (List<?>) fields.get(name)) {
            items.add(type.cast(item));
        }
        return items;
    }

    public List<String> texts(String name) {
        return list(name, String.class);
    }

    public Map<String, byte[]> files(String name) {
        Map<String, byte[]> files = new LinkedHashMap<>();
        for (Map.Entry<String, Object> file : ((Request) fields.get(name)).fields.entrySet()) {
            files.put(file.getKey(), (byte[]) file.getValue());
        }
        return files;
    }
}
