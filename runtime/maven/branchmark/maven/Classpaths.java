package branchmark.maven;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.repository.LocalArtifactRequest;
import org.eclipse.aether.repository.LocalArtifactResult;
import org.eclipse.aether.repository.RemoteRepository;

/** Gives each element of a classpath its coordinate, if another machine could fetch it by that alone. */
final class Classpaths {
  private final RepositorySystemSession session;
  private final List<RemoteRepository> central = new ArrayList<>();

  Classpaths(RepositorySystemSession session, MavenProject project) {
    this.session = session;
    for (RemoteRepository repository : project.getRemoteProjectRepositories()) {
      if (isCentral(repository)) central.add(repository);
    }
  }

  private static boolean isCentral(RemoteRepository repository) {
    return repository.getId().equals("central")
        || repository.getMirroredRepositories().stream().anyMatch(Classpaths::isCentral);
  }

  List<Map<String, Object>> describe(Collection<?> elements) {
    List<Map<String, Object>> described = new ArrayList<>();
    for (Object element : elements) {
      Path path = new File(element.toString()).toPath().toAbsolutePath().normalize();
      Map<String, Object> entry = new LinkedHashMap<>();
      entry.put("path", path.toString());
      entry.put("coordinate", coordinate(path));
      described.add(entry);
    }
    return described;
  }

  /** Plugins hand out paths and no artifacts, so the coordinate is read from the path and then looked up. */
  private String coordinate(Path jar) {
    Path local = session.getLocalRepository().getBasedir().toPath().toAbsolutePath().normalize();
    if (!jar.startsWith(local)) return null;
    Path inner = local.relativize(jar);
    int steps = inner.getNameCount();
    if (steps < 4) return null;
    String group = inner.subpath(0, steps - 3).toString().replace('/', '.');
    String name = inner.getName(steps - 3).toString();
    String version = inner.getName(steps - 2).toString();
    String file = inner.getFileName().toString();
    String stem = name + "-" + version;
    if (!file.startsWith(stem) || !file.endsWith(".jar")) return null;
    String classifier = file.substring(stem.length(), file.length() - ".jar".length()).replaceFirst("^-", "");
    Artifact artifact = new DefaultArtifact(group, name, classifier, "jar", version);
    LocalArtifactResult found =
        session.getLocalRepositoryManager().find(session, new LocalArtifactRequest(artifact, central, "project"));
    if (artifact.isSnapshot() || found.getRepository() == null) return null;
    return group + ":" + name + ":" + version + (classifier.isEmpty() ? "" : ":" + classifier);
  }
}
