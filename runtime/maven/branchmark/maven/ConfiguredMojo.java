package branchmark.maven;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;

/** Reads a plugin's objects by reflection, since the project chooses the plugin's version and class loader. */
final class ConfiguredMojo {
  private final Object object;

  ConfiguredMojo(Object object) {
    this.object = object;
  }

  /** The first of these fields that this version has and that is set, or null. */
  Object field(String... names) throws ReflectiveOperationException {
    for (String name : names) {
      for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
        for (Field field : type.getDeclaredFields()) {
          if (!field.getName().equals(name)) continue;
          field.setAccessible(true);
          Object value = field.get(object);
          if (value != null && !"".equals(value)) return value;
        }
      }
    }
    return null;
  }

  boolean flag(String name) throws ReflectiveOperationException {
    return Boolean.TRUE.equals(field(name));
  }

  Collection<?> list(String name) throws ReflectiveOperationException {
    Object value = field(name);
    return value == null ? Collections.emptyList() : (Collection<?>) value;
  }

  Map<?, ?> map(String... names) throws ReflectiveOperationException {
    Object value = field(names);
    return value == null ? Collections.emptyMap() : (Map<?, ?>) value;
  }

  boolean has(String method) {
    return find(method, 0) != null;
  }

  Object call(String name, Object... arguments) throws ReflectiveOperationException {
    Method method = find(name, arguments.length);
    if (method == null) throw new NoSuchMethodException(object.getClass().getName() + "." + name);
    method.setAccessible(true);
    return method.invoke(object, arguments);
  }

  private Method find(String name, int parameters) {
    for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().equals(name) && method.getParameterCount() == parameters) return method;
      }
    }
    return null;
  }
}
