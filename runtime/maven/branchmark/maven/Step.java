package branchmark.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.artifact.versioning.ComparableVersion;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Dependency;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;

/** One execution of a plugin in one module. */
final class Step {
  final MavenSession session;
  final MavenProject project;
  final Parameters parameters;
  final Classpaths classpaths;
  private final MojoExecution execution;
  private final RepositorySystem system;

  Step(MavenSession session, MojoExecution execution, Xpp3Dom configuration, RepositorySystem system) {
    this.session = session;
    this.execution = execution;
    this.system = system;
    project = session.getCurrentProject();
    parameters = new Parameters(configuration, new PluginParameterExpressionEvaluator(session, execution));
    classpaths = new Classpaths(session.getRepositorySession(), project);
  }

  boolean isAtLeast(String version) {
    return new ComparableVersion(execution.getVersion()).compareTo(new ComparableVersion(version)) >= 0;
  }

  /** Whether the pom gives the plugin itself this dependency. */
  boolean pluginHas(String artifactId) {
    return execution.getPlugin().getDependencies().stream().map(Dependency::getArtifactId).anyMatch(artifactId::equals);
  }

  /** The files of a parameter that lists dependencies, with what they depend on. */
  List<File> resolve(String parameter, boolean managed) throws RepositoryException {
    List<Parameters> listed = parameters.parts(parameter);
    if (listed.isEmpty()) return new ArrayList<>();
    return new ListedDependencies(system, session.getRepositorySession(), project).resolve(listed, managed);
  }
}
