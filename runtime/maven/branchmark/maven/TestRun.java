package branchmark.maven;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.maven.project.MavenProject;

/** What one execution of Surefire would run. */
final class TestRun {
  private TestRun() {}

  static Map<String, Object> record(ConfiguredMojo mojo, MavenProject project, Classpaths classpaths)
      throws ReflectiveOperationException {
    Map<String, Object> record = new LinkedHashMap<>();
    record.put("type", "tests");
    record.put("output", mojo.field("testClassesDirectory"));
    boolean skipped = mojo.flag("skip") || mojo.flag("skipTests") || mojo.flag("skipExec");
    record.put("classes", skipped ? new ArrayList<>() : classes(mojo));
    record.put("classpath", classpaths.describe(classpath(mojo)));
    record.put("argumentLine", argumentLine(mojo, project));
    record.put("assertions", mojo.flag("enableAssertions"));
    Map<String, Object> properties = new TreeMap<>();
    for (String field : new String[] {"systemProperties", "systemPropertyVariables"}) {
      mojo.map(field).forEach((name, value) -> properties.put(name.toString(), value == null ? "" : value.toString()));
    }
    record.put("properties", properties);
    return record;
  }

  /** Surefire's own scan, since its patterns have a grammar of their own and differ between versions. */
  private static List<Object> classes(ConfiguredMojo mojo) throws ReflectiveOperationException {
    String method = mojo.has("scanForTestClasses") ? "scanForTestClasses" : "scanDirectories";
    ConfiguredMojo scan = new ConfiguredMojo(mojo.call(method));
    List<Object> classes = new ArrayList<>();
    int count = (Integer) scan.call("size");
    for (int index = 0; index < count; index++) classes.add(scan.call("getClassName", index));
    return classes;
  }

  private static Collection<?> classpath(ConfiguredMojo mojo) throws ReflectiveOperationException {
    ConfiguredMojo classpath = new ConfiguredMojo(mojo.call("generateTestClasspath"));
    if (classpath.has("toClasspath")) classpath = new ConfiguredMojo(classpath.call("toClasspath"));
    return (Collection<?>) classpath.call("getClassPath");
  }

  /** Surefire fills in `@{name}` only when it starts the JVM. */
  private static String argumentLine(ConfiguredMojo mojo, MavenProject project) throws ReflectiveOperationException {
    Object configured = mojo.field("argLine");
    String line = configured == null ? "" : configured.toString();
    for (String name : project.getProperties().stringPropertyNames()) {
      line = line.replace("@{" + name + "}", project.getProperties().getProperty(name));
    }
    return line;
  }
}
