package branchmark.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.DirectoryScanner;

/** One execution of the compiler plugin, seen before it runs and after. */
final class Compilation {
  private final ConfiguredMojo mojo;
  private final boolean test;
  private final File output;
  private final Set<String> outputBefore;
  private final File generated;
  private final Set<String> generatedBefore;
  private final Map<String, Object> sources = new LinkedHashMap<>();

  /** `processed` has the sources that annotation processors wrote in earlier executions. */
  Compilation(ConfiguredMojo mojo, boolean test, Set<File> processed) throws ReflectiveOperationException {
    this.mojo = mojo;
    this.test = test;
    output = (File) mojo.field("outputDirectory");
    outputBefore = filesIn(output);
    generated = (File) mojo.field(test ? "generatedTestSourcesDirectory" : "generatedSourcesDirectory");
    generatedBefore = filesIn(generated);
    Collection<?> includes = mojo.list(test ? "testIncludes" : "includes");
    Collection<?> excludes = mojo.list(test ? "testExcludes" : "excludes");
    for (Object name : mojo.list("compileSourceRoots")) {
      File root = new File(name.toString());
      Set<String> files = scan(root, includes.isEmpty() ? Arrays.asList("**/*.java") : includes, excludes);
      files.removeIf(file -> processed.contains(new File(root, file)));
      sources.put(root.getPath(), files);
    }
  }

  /**
   * Classes for a later Java version replace others of the same name, and only inside a jar. An execution that only
   * runs processors is a generator like any other plugin.
   */
  static boolean counts(ConfiguredMojo mojo, boolean test) throws ReflectiveOperationException {
    return !mojo.flag(test ? "skip" : "skipMain")
        && !mojo.flag("multiReleaseOutput")
        && !String.valueOf(mojo.field("outputDirectory")).contains("META-INF/versions")
        && !"only".equals(mojo.field("proc"));
  }

  /** A plugin may generate into the processors' folder too, so only the files that javac added count. */
  List<File> processed() {
    List<File> files = new ArrayList<>();
    for (String name : filesIn(generated)) {
      if (!generatedBefore.contains(name)) files.add(new File(generated, name));
    }
    return files;
  }

  Map<String, Object> record(MavenProject project, Classpaths classpaths)
      throws ReflectiveOperationException, DependencyResolutionRequiredException {
    Map<String, Object> record = new LinkedHashMap<>();
    record.put("type", "compilation");
    record.put("role", test ? "test" : "production");
    record.put("sources", sources);
    record.put("output", output);
    Set<String> written = filesIn(output);
    written.removeAll(outputBefore);
    record.put("written", written);
    record.put("source", setting("source"));
    record.put("target", setting("target"));
    record.put("release", setting("release"));
    record.put("encoding", mojo.field("encoding"));
    record.put("arguments", arguments());
    record.put("argumentLine", setting("compilerArgument"));
    record.put(
        "classpath",
        classpaths.describe(test ? project.getTestClasspathElements() : project.getCompileClasspathElements()));
    if (!mojo.list("annotationProcessorPaths").isEmpty()) {
      record.put("processorPath", classpaths.describe((Collection<?>) mojo.call("resolveProcessorPathEntries")));
    }
    return record;
  }

  private Object setting(String name) throws ReflectiveOperationException {
    if (!test) return mojo.field(name);
    return mojo.field("test" + Character.toUpperCase(name.charAt(0)) + name.substring(1), name);
  }

  private List<Object> arguments() throws ReflectiveOperationException {
    List<Object> arguments = new ArrayList<>();
    Object debugLevel = mojo.field("debuglevel");
    if (mojo.flag("debug")) arguments.add(debugLevel == null ? "-g" : "-g:" + debugLevel);
    if (mojo.flag("parameters")) arguments.add("-parameters");
    if (mojo.flag("enablePreview")) arguments.add("--enable-preview");
    if (mojo.flag("failOnWarning")) arguments.add("-Werror");
    if (mojo.field("proc") != null) arguments.add("-proc:" + mojo.field("proc"));
    String[] processors = (String[]) mojo.field("annotationProcessors");
    if (processors != null && processors.length > 0) {
      Collections.addAll(arguments, "-processor", String.join(",", processors));
    }
    Map<?, ?> named = test ? mojo.map("testCompilerArguments", "compilerArguments") : mojo.map("compilerArguments");
    for (Map.Entry<?, ?> entry : named.entrySet()) {
      String option = entry.getKey().toString().replaceFirst("^-?", "-");
      Object value = entry.getValue();
      if (value == null) arguments.add(option);
      else if (option.startsWith("-A")) arguments.add(option + "=" + value);
      else Collections.addAll(arguments, option, value);
    }
    arguments.addAll(mojo.list("compilerArgs"));
    return arguments;
  }

  private static Set<String> filesIn(File folder) {
    return scan(folder, Arrays.asList("**"), Collections.emptyList());
  }

  private static Set<String> scan(File folder, Collection<?> includes, Collection<?> excludes) {
    if (folder == null || !folder.isDirectory()) return new TreeSet<>();
    DirectoryScanner scanner = new DirectoryScanner();
    scanner.setBasedir(folder);
    scanner.setIncludes(includes.stream().map(String::valueOf).toArray(String[]::new));
    scanner.setExcludes(excludes.stream().map(String::valueOf).toArray(String[]::new));
    scanner.scan();
    return new TreeSet<>(Arrays.asList(scanner.getIncludedFiles()));
  }
}
