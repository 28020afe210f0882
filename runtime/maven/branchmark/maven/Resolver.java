package branchmark.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;

/** Fetches the jars that the file `coordinates` in the folder `branchmark.resolve` lists, with no plugin. */
@Named
@Singleton
public final class Resolver extends AbstractMavenLifecycleParticipant {
  private final RepositorySystem system;

  @Inject
  public Resolver(RepositorySystem system) {
    this.system = system;
  }

  @Override
  public void afterProjectsRead(MavenSession maven) throws MavenExecutionException {
    String folder = System.getProperty("branchmark.resolve");
    if (folder == null) return;
    MavenProject project = maven.getTopLevelProject();
    RepositorySystemSession session = maven.getRepositorySession();
    try {
      List<Artifact> artifacts = new ArrayList<>();
      for (String coordinate : Files.readAllLines(Paths.get(folder, "coordinates"))) {
        // group:artifact:version, and then perhaps a classifier and a file's ending.
        String[] parts = coordinate.split(":");
        String classifier = parts.length > 3 ? parts[3] : "";
        artifacts.add(new DefaultArtifact(parts[0], parts[1], classifier, parts.length > 4 ? parts[4] : "jar", parts[2]));
      }
      List<RemoteRepository> repositories = project.getRemoteProjectRepositories();
      boolean transitive = Boolean.getBoolean("branchmark.transitive");
      List<ArtifactResult> results =
          transitive ? withDependencies(session, artifacts, repositories) : alone(session, artifacts, repositories);
      List<File> files = new ArrayList<>();
      for (ArtifactResult result : results) {
        Artifact artifact = result.getArtifact();
        if (!transitive || artifact.getExtension().equals("jar")) files.add(artifact.getFile());
      }
      Json.write(Paths.get(folder, "jars.json"), new Classpaths(session, project).describe(files));
    } catch (IOException | RepositoryException error) {
      throw new MavenExecutionException(error.getMessage(), error);
    }
  }

  private List<ArtifactResult> alone(
      RepositorySystemSession session, List<Artifact> artifacts, List<RemoteRepository> repositories)
      throws RepositoryException {
    List<ArtifactRequest> requests = new ArrayList<>();
    for (Artifact artifact : artifacts) requests.add(new ArtifactRequest(artifact, repositories, "project"));
    return system.resolveArtifacts(session, requests);
  }

  private List<ArtifactResult> withDependencies(
      RepositorySystemSession session, List<Artifact> artifacts, List<RemoteRepository> repositories)
      throws RepositoryException {
    CollectRequest request = new CollectRequest().setRepositories(repositories).setRequestContext("project");
    for (Artifact artifact : artifacts) request.addDependency(new Dependency(artifact, "compile"));
    return system.resolveDependencies(session, new DependencyRequest(request, null)).getArtifactResults();
  }
}
