package branchmark.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluator;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * A plugin's documented parameters, as Maven has merged them from the poms, the properties and the plugin's defaults.
 * The plugin's own classes are never looked at, since they change from one version to the next.
 */
final class Parameters {
  private final Xpp3Dom configuration;
  private final ExpressionEvaluator evaluator;

  Parameters(Xpp3Dom configuration, ExpressionEvaluator evaluator) {
    this.configuration = configuration;
    this.evaluator = evaluator;
  }

  /** The first of these parameters that this version has and that is set, or null. */
  String text(String... names) {
    for (String name : names) {
      Object value = valueOf(configuration.getChild(name));
      if (value != null) return value.toString();
    }
    return null;
  }

  boolean flag(String name) {
    return Boolean.parseBoolean(text(name));
  }

  File file(String name) {
    String path = text(name);
    return path == null ? null : fileAt(path);
  }

  /** A relative path starts at the module's folder. */
  File fileAt(String path) {
    return evaluator.alignToBaseDirectory(new File(path));
  }

  /** A list is written as elements, as text with commas, or as an expression that gives a list. */
  List<String> list(String name) {
    List<String> items = new ArrayList<>();
    Xpp3Dom[] children = childrenOf(name);
    for (Xpp3Dom child : children) {
      Object item = valueOf(child);
      if (item != null) items.add(item.toString());
    }
    Object whole = children.length > 0 ? null : valueOf(configuration.getChild(name));
    if (whole instanceof Collection) {
      for (Object item : (Collection<?>) whole) items.add(item.toString());
    } else if (whole != null) {
      items.addAll(Arrays.asList(whole.toString().split(",")));
    }
    return items;
  }

  /** The items of a list, where each has fields of its own. */
  List<Parameters> parts(String name) {
    List<Parameters> parts = new ArrayList<>();
    for (Xpp3Dom child : childrenOf(name)) parts.add(new Parameters(child, evaluator));
    return parts;
  }

  /** An entry is `<NAME>VALUE</NAME>`, or a `<property>` with a name and a value. One with no value has empty text. */
  Map<String, String> map(String name) {
    Map<String, String> entries = new TreeMap<>();
    for (Parameters entry : parts(name)) {
      String key = entry.text("name");
      Object value = key == null ? valueOf(entry.configuration) : entry.text("value");
      entries.put(key == null ? entry.configuration.getName() : key, value == null ? "" : value.toString());
    }
    return entries;
  }

  private Xpp3Dom[] childrenOf(String name) {
    Xpp3Dom element = configuration.getChild(name);
    return element == null ? new Xpp3Dom[0] : element.getChildren();
  }

  private Object valueOf(Xpp3Dom element) {
    if (element == null) return null;
    Object value = evaluated(element.getValue());
    if (value == null) value = evaluated(element.getAttribute("default-value"));
    return "".equals(value) ? null : value;
  }

  private Object evaluated(String expression) {
    if (expression == null || expression.isEmpty()) return null;
    try {
      return evaluator.evaluate(expression);
    } catch (ExpressionEvaluationException error) {
      throw new IllegalArgumentException("Cannot evaluate " + expression, error);
    }
  }
}
