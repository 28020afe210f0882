package branchmark.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.eclipse.aether.RepositoryException;

/** One execution of the compiler plugin, seen before it runs and after. */
final class Compilation {
  private final Step step;
  private final Parameters parameters;
  private final boolean test;
  private final File output;
  private final Set<String> outputBefore;
  private final File generated;
  private final Set<String> generatedBefore;
  private final Map<String, Object> sources = new LinkedHashMap<>();

  /** `processed` has the sources that annotation processors wrote in earlier executions. */
  Compilation(Step step, boolean test, Set<File> processed) {
    this.step = step;
    this.test = test;
    parameters = step.parameters;
    output = parameters.file("outputDirectory");
    outputBefore = FileScan.all(output);
    generated = parameters.file(test ? "generatedTestSourcesDirectory" : "generatedSourcesDirectory");
    generatedBefore = FileScan.all(generated);
    List<String> includes = parameters.list(test ? "testIncludes" : "includes");
    List<String> excludes = parameters.list(test ? "testExcludes" : "excludes");
    if (includes.isEmpty()) includes.add("**/*.java");
    for (String name : parameters.list("compileSourceRoots")) {
      File root = parameters.fileAt(name);
      Set<String> files = FileScan.matching(root, includes, excludes);
      files.removeIf(file -> processed.contains(new File(root, file)));
      sources.put(root.getPath(), files);
    }
  }

  /**
   * Classes for a later Java version replace others of the same name, and only inside a jar. An execution that only
   * runs processors is a generator like any other plugin.
   */
  static boolean counts(Parameters parameters, boolean test) {
    return !parameters.flag(test ? "skip" : "skipMain")
        && !parameters.flag("multiReleaseOutput")
        && !String.valueOf(parameters.text("outputDirectory")).contains("META-INF/versions")
        && !"only".equals(parameters.text("proc"));
  }

  /** A plugin may generate into the processors' folder too, so only the files that javac added count. */
  List<File> processed() {
    List<File> files = new ArrayList<>();
    for (String name : FileScan.all(generated)) {
      if (!generatedBefore.contains(name)) files.add(new File(generated, name));
    }
    return files;
  }

  Map<String, Object> record() throws DependencyResolutionRequiredException, RepositoryException {
    Map<String, Object> record = new LinkedHashMap<>();
    record.put("type", "compilation");
    record.put("role", test ? "test" : "production");
    record.put("sources", sources);
    record.put("output", output);
    Set<String> written = FileScan.all(output);
    written.removeAll(outputBefore);
    record.put("written", written);
    record.put("source", setting("source"));
    record.put("target", setting("target"));
    record.put("release", setting("release"));
    record.put("encoding", parameters.text("encoding"));
    record.put("arguments", arguments());
    record.put("argumentLine", setting("compilerArgument"));
    List<String> classpath = test ? step.project.getTestClasspathElements() : step.project.getCompileClasspathElements();
    record.put("classpath", step.classpaths.describe(classpath));
    List<File> processors =
        step.resolve("annotationProcessorPaths", parameters.flag("annotationProcessorPathsUseDepMgmt"));
    if (!processors.isEmpty()) record.put("processorPath", step.classpaths.describe(processors));
    return record;
  }

  private String setting(String name) {
    if (!test) return parameters.text(name);
    return parameters.text("test" + Character.toUpperCase(name.charAt(0)) + name.substring(1), name);
  }

  private List<String> arguments() {
    List<String> arguments = new ArrayList<>();
    String debugLevel = parameters.text("debuglevel");
    if (parameters.flag("debug")) arguments.add(debugLevel == null ? "-g" : "-g:" + debugLevel);
    if (parameters.flag("parameters")) arguments.add("-parameters");
    if (parameters.flag("enablePreview")) arguments.add("--enable-preview");
    if (parameters.text("proc") != null) arguments.add("-proc:" + parameters.text("proc"));
    List<String> processors = parameters.list("annotationProcessors");
    if (!processors.isEmpty()) Collections.addAll(arguments, "-processor", String.join(",", processors));
    boolean hasOwn = test && !parameters.parts("testCompilerArguments").isEmpty();
    Map<String, String> named = parameters.map(hasOwn ? "testCompilerArguments" : "compilerArguments");
    for (Map.Entry<String, String> entry : named.entrySet()) {
      String option = entry.getKey().replaceFirst("^-?", "-");
      String value = entry.getValue();
      if (value.isEmpty()) arguments.add(option);
      else if (option.startsWith("-A")) arguments.add(option + "=" + value);
      else Collections.addAll(arguments, option, value);
    }
    arguments.addAll(parameters.list("compilerArgs"));
    return arguments;
  }
}
