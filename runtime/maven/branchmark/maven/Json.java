package branchmark.maven;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes maps, collections, arrays and booleans as JSON, and all else as text. A null field is left out. */
final class Json {
  private Json() {}

  static void write(Path file, Object value) throws IOException {
    Files.write(file, of(value).getBytes(StandardCharsets.UTF_8));
  }

  private static String of(Object value) {
    if (value instanceof Boolean) return value.toString();
    if (value instanceof Object[]) return of(Arrays.asList((Object[]) value));
    if (value instanceof Collection) {
      return ((Collection<?>) value).stream().map(Json::of).collect(Collectors.joining(",", "[", "]"));
    }
    if (value instanceof Map) {
      return ((Map<?, ?>) value)
          .entrySet().stream()
              .filter(entry -> entry.getValue() != null)
              .map(entry -> quote(entry.getKey().toString()) + ":" + of(entry.getValue()))
              .collect(Collectors.joining(",", "{", "}"));
    }
    return quote(value == null ? "" : value.toString());
  }

  private static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (char c : text.toCharArray()) {
      if (c < ' ' || c == '"' || c == '\\') quoted.append(String.format("\\u%04x", (int) c));
      else quoted.append(c);
    }
    return quoted.append('"').toString();
  }
}
