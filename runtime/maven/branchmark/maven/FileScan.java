package branchmark.maven;

import java.io.File;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.codehaus.plexus.util.DirectoryScanner;

/** Lists a folder's files by their paths from it. A folder that is not there has none. */
final class FileScan {
  private FileScan() {}

  static Set<String> all(File folder) {
    return matching(folder, Arrays.asList("**"), Collections.emptyList());
  }

  static Set<String> matching(File folder, List<String> includes, List<String> excludes) {
    if (folder == null || !folder.isDirectory()) return new TreeSet<>();
    DirectoryScanner scanner = new DirectoryScanner();
    scanner.setBasedir(folder);
    scanner.setIncludes(includes.toArray(new String[0]));
    scanner.setExcludes(excludes.toArray(new String[0]));
    scanner.scan();
    return new TreeSet<>(Arrays.asList(scanner.getIncludedFiles()));
  }
}
