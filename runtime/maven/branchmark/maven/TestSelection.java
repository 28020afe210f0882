package branchmark.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.codehaus.plexus.util.SelectorUtils;

/** Chooses test classes by the rules of Surefire's manual, under "Inclusions and Exclusions of Tests". */
final class TestSelection {
  private static final String REGEX = "%regex[";
  private static final String CLASS = ".class";

  private final Step step;
  private final List<String> included = new ArrayList<>();
  private final List<String> excluded = new ArrayList<>();

  TestSelection(Step step) throws IOException {
    this.step = step;
    String named = step.parameters.text("test");
    if (named != null) {
      add(named, true, true);
      return;
    }
    List<String> includes = patterns("includes");
    if (includes.isEmpty()) {
      Collections.addAll(includes, "**/Test*.java", "**/*Test.java", "**/*TestCase.java");
      if (step.isAtLeast("2.20")) includes.add("**/*Tests.java");
    }
    List<String> excludes = patterns("excludes");
    if (excludes.isEmpty()) excludes.add("**/*$*");
    boolean inAnyFolder = step.isAtLeast("2.19");
    for (String line : includes) add(line, true, inAnyFolder);
    for (String line : excludes) add(line, false, inAnyFolder);
  }

  /** The binary names of the chosen classes in a folder. */
  List<String> classesIn(File folder) {
    List<String> classes = new ArrayList<>();
    for (String path : FileScan.all(folder)) {
      boolean isChosen = (included.isEmpty() || matchesAny(included, path)) && !matchesAny(excluded, path);
      if (path.endsWith(CLASS) && isChosen) classes.add(withoutEnd(path, CLASS).replace('/', '.'));
    }
    return classes;
  }

  /** Those in the pom, and those in the file that it names. */
  private List<String> patterns(String parameter) throws IOException {
    List<String> lines = step.parameters.list(parameter);
    File file = step.parameters.file(parameter + "File");
    if (file == null) return lines;
    for (String line : Files.readAllLines(file.toPath())) {
      if (!line.trim().isEmpty() && !line.trim().startsWith("#")) lines.add(line);
    }
    return lines;
  }

  /** A line has patterns between commas. `!` turns one round, and `#` starts a pattern for methods. */
  private void add(String line, boolean includes, boolean inAnyFolder) {
    for (String item : line.split(",")) {
      String pattern = item.trim();
      if (pattern.isEmpty()) continue;
      boolean isIncluded = includes && !pattern.startsWith("!");
      // A class still runs when some of its methods are left out.
      if (!isIncluded && pattern.contains("#")) continue;
      pattern = pattern.replaceFirst("^!\\s*", "");
      (isIncluded ? included : excluded).add(pattern.startsWith(REGEX) ? regex(pattern) : glob(pattern, inAnyFolder));
    }
  }

  private static String regex(String pattern) {
    return pattern.replaceFirst("\\[#", "[.*#").replaceFirst("#.*", "]");
  }

  /** A class may be named by its path or its package, and with `.java`, `.class`, `.*` or no ending. */
  private static String glob(String pattern, boolean inAnyFolder) {
    String name = pattern.replaceFirst("^#", "*#").replaceFirst("#.*", "").replace('\\', '/');
    name = withoutEnd(withoutEnd(withoutEnd(name, ".java"), CLASS), ".*").replace('.', '/');
    if (name.endsWith("/")) name += "**";
    if (name.endsWith("**")) name += "/*";
    return (inAnyFolder ? "**/" : "") + name + CLASS;
  }

  private static boolean matchesAny(List<String> patterns, String path) {
    for (String pattern : patterns) {
      boolean isRegex = pattern.startsWith(REGEX);
      if (isRegex && path.matches(withoutEnd(pattern.substring(REGEX.length()), "]"))) return true;
      if (!isRegex && SelectorUtils.matchPath(pattern, path)) return true;
    }
    return false;
  }

  private static String withoutEnd(String text, String end) {
    return text.endsWith(end) ? text.substring(0, text.length() - end.length()) : text;
  }
}
