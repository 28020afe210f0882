package branchmark.maven;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.artifact.resolver.filter.ScopeArtifactFilter;
import org.codehaus.plexus.util.SelectorUtils;
import org.eclipse.aether.RepositoryException;

/** What one execution of Surefire would run, by its documented parameters. */
final class TestRun {
  private static final String FOR_THE_BUILD = "(branchmark|maven)\\..*";

  private final Step step;
  private final Parameters parameters;

  TestRun(Step step) {
    this.step = step;
    parameters = step.parameters;
  }

  Map<String, Object> record() throws IOException, RepositoryException {
    File output = parameters.file("testClassesDirectory");
    boolean skipped = parameters.flag("skip") || parameters.flag("skipTests") || parameters.flag("skipExec");
    Map<String, Object> record = new LinkedHashMap<>();
    record.put("type", "tests");
    record.put("output", output);
    record.put("classes", skipped ? new ArrayList<>() : new TestSelection(step).classesIn(output));
    record.put("classpath", step.classpaths.describe(classpath(output)));
    record.put("argumentLine", argumentLine());
    record.put("assertions", parameters.flag("enableAssertions"));
    record.put("properties", properties());
    record.put("variables", parameters.map("environmentVariables"));
    record.put("folder", parameters.file("workingDirectory"));
    record.put("addsVintage", step.isAtLeast("3.6.0-M1") || step.pluginHas("junit-vintage-engine"));
    return record;
  }

  private Set<File> classpath(File output) throws RepositoryException {
    Set<File> files = new LinkedHashSet<>(Arrays.asList(output, parameters.file("classesDirectory")));
    for (Artifact artifact : step.project.getArtifacts()) {
      if (artifact.getArtifactHandler().isAddedToClasspath() && !isExcluded(artifact)) files.add(artifact.getFile());
    }
    for (String line : parameters.list("additionalClasspathElements")) {
      for (String path : line.split(",")) files.add(parameters.fileAt(path.trim()));
    }
    files.addAll(step.resolve("additionalClasspathDependencies", false));
    files.remove(null);
    return files;
  }

  private boolean isExcluded(Artifact artifact) {
    String scope = parameters.text("classpathDependencyScopeExclude");
    if (scope != null && new ScopeArtifactFilter(scope).include(artifact)) return true;
    return parameters.list("classpathDependencyExcludes").stream().anyMatch(pattern -> matches(pattern, artifact));
  }

  /** A pattern is `group:artifact:type:classifier:version`, or the start of that. It may lack the classifier. */
  private static boolean matches(String pattern, Artifact artifact) {
    String start = String.join(":", artifact.getGroupId(), artifact.getArtifactId(), artifact.getType());
    String version = artifact.getBaseVersion();
    for (String name : Arrays.asList(start + ":" + version, start + ":" + artifact.getClassifier() + ":" + version)) {
      if (SelectorUtils.match(pattern.trim() + ":*", name + ":")) return true;
    }
    return false;
  }

  /** Where two sources set the same property, the later one wins. */
  private Map<String, String> properties() throws IOException {
    Map<String, String> properties = new TreeMap<>(parameters.map("systemProperties"));
    File file = parameters.file("systemPropertiesFile");
    if (file != null && file.isFile()) {
      Properties loaded = new Properties();
      try (InputStream in = Files.newInputStream(file.toPath())) {
        loaded.load(in);
      }
      for (String name : loaded.stringPropertyNames()) properties.put(name, loaded.getProperty(name));
    }
    properties.putAll(parameters.map("systemPropertyVariables"));
    Properties given = step.session.getUserProperties();
    for (String name : given.stringPropertyNames()) {
      boolean isForBuild = name.matches(FOR_THE_BUILD) || step.project.getProperties().containsKey(name);
      if (properties.containsKey(name) || !isForBuild) properties.put(name, given.getProperty(name));
    }
    return properties;
  }

  /** Surefire fills in `@{name}` only when it starts the JVM. */
  private String argumentLine() {
    String line = parameters.text("argLine");
    if (line == null) return "";
    Properties properties = step.project.getProperties();
    for (String name : properties.stringPropertyNames()) {
      line = line.replace("@{" + name + "}", properties.getProperty(name));
    }
    return line;
  }
}
