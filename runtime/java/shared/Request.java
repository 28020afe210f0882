package branchmark.shared;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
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

    /** Reads tagged binary values. Null at the end of the stream. */
    static Request read(DataInputStream in) throws IOException {
        int tag = in.read();
        return tag < 0 ? null : (Request) read(in, tag);
    }

    private static Object read(DataInputStream in, int tag) throws IOException {
        int size = in.readInt();
        switch (tag) {
            case 'i':
                return size;
            case 'b':
                return readBytes(in, size);
            case 's':
                return new String(readBytes(in, size), StandardCharsets.UTF_8);
            case 'l':
                List<Object> items = new ArrayList<>();
                for (int i = 0; i < size; i++) {
                    items.add(read(in, in.read()));
                }
                return items;
            case 'm':
                Map<String, Object> fields = new LinkedHashMap<>();
                for (int i = 0; i < size; i++) {
                    fields.put((String) read(in, in.read()), read(in, in.read()));
                }
                return new Request(fields);
            default:
                throw new IOException("Unknown tag " + tag);
        }
    }

    private static byte[] readBytes(DataInputStream in, int size) throws IOException {
        byte[] bytes = new byte[size];
        in.readFully(bytes);
        return bytes;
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

    public Request part(String name) {
        return (Request) fields.get(name);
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
