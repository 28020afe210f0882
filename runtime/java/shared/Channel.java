package branchmark.shared;

import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Collection;
import java.util.Map;

/**
 * Requests arrive on standard input as tagged binary values. A reply is one line of JSON on standard output, after the
 * token that came with its request, so that nothing else printed there is taken for one.
 */
public final class Channel {
    // Without a buffer, no copy of a class file outlives the array that the caller wipes.
    private final DataInputStream in = new DataInputStream(new FileInputStream(FileDescriptor.in));
    private final FileOutputStream out = new FileOutputStream(FileDescriptor.out);
    private String token;

    public Channel() {
        System.setIn(InputStream.nullInputStream());
    }

    /** Null once the other side has closed. */
    public Request next() throws IOException {
        Request request = Request.read(in);
        if (request != null) {
            token = request.text("token");
        }
        return request;
    }

    public boolean hasRequest() throws IOException {
        return in.available() > 0;
    }

    public void reply(Map<String, ?> value) throws IOException {
        StringBuilder line = new StringBuilder("\n").append(token);
        write(value, line);
        out.write(line.append('\n').toString().getBytes(StandardCharsets.US_ASCII));
    }

    private static void write(Object value, StringBuilder json) {
        if (value instanceof String) {
            writeText((String) value, json);
        } else if (value instanceof byte[]) {
            json.append('"').append(Base64.getEncoder().encodeToString((byte[]) value)).append('"');
        } else if (value instanceof Collection) {
            String separator = "";
            json.append('[');
            for (Object item : (Collection<?>) value) {
                write(item, json.append(separator));
                separator = ",";
            }
            json.append(']');
        } else if (value instanceof Map) {
            String separator = "";
            json.append('{');
            for (Map.Entry<?, ?> field : ((Map<?, ?>) value).entrySet()) {
                write(field.getKey(), json.append(separator));
                write(field.getValue(), json.append(':'));
                separator = ",";
            }
            json.append('}');
        } else {
            json.append(value);
        }
    }

    private static void writeText(String text, StringBuilder json) {
        json.append('"');
        for (char c : text.toCharArray()) {
            if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                json.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
            } else {
                json.append(c);
            }
        }
        json.append('"');
    }
}
