package branchmark.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.RepositoryUtils;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.Exclusion;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;

/** Fetches the dependencies that a plugin's parameter lists, such as annotation processors. */
final class ListedDependencies {
  private final RepositorySystem system;
  private final RepositorySystemSession session;
  private final MavenProject project;
  private final List<Dependency> management = new ArrayList<>();

  ListedDependencies(RepositorySystem system, RepositorySystemSession session, MavenProject project) {
    this.system = system;
    this.session = session;
    this.project = project;
    if (project.getDependencyManagement() != null) management.addAll(project.getDependencyManagement().getDependencies());
  }

  /** `managed` says whether the pom's managed versions also hold for what the listed ones depend on. */
  List<File> resolve(List<Parameters> listed, boolean managed) throws RepositoryException {
    CollectRequest request = new CollectRequest().setRequestContext("project");
    request.setRepositories(project.getRemoteProjectRepositories());
    for (Parameters fields : listed) request.addDependency(forResolver(read(fields)));
    if (managed) management.forEach(dependency -> request.addManagedDependency(forResolver(dependency)));
    List<File> files = new ArrayList<>();
    DependencyRequest withAll = new DependencyRequest(request, null);
    for (ArtifactResult result : system.resolveDependencies(session, withAll).getArtifactResults()) {
      files.add(result.getArtifact().getFile());
    }
    return files;
  }

  private org.eclipse.aether.graph.Dependency forResolver(Dependency dependency) {
    return RepositoryUtils.toDependency(dependency, session.getArtifactTypeRegistry());
  }

  private Dependency read(Parameters fields) {
    Dependency dependency = new Dependency();
    dependency.setGroupId(fields.text("groupId"));
    dependency.setArtifactId(fields.text("artifactId"));
    dependency.setClassifier(fields.text("classifier"));
    dependency.setScope("runtime");
    if (fields.text("type") != null) dependency.setType(fields.text("type"));
    dependency.setVersion(fields.text("version") == null ? managedVersion(dependency) : fields.text("version"));
    for (Parameters excluded : fields.parts("exclusions")) {
      Exclusion exclusion = new Exclusion();
      exclusion.setGroupId(excluded.text("groupId"));
      exclusion.setArtifactId(excluded.text("artifactId"));
      dependency.addExclusion(exclusion);
    }
    return dependency;
  }

  private String managedVersion(Dependency wanted) {
    for (Dependency managed : management) {
      if (managed.getManagementKey().equals(wanted.getManagementKey())) return managed.getVersion();
    }
    throw new IllegalArgumentException(wanted.getManagementKey() + " has no version");
  }
}
