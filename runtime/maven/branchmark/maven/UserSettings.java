package branchmark.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Profile;
import org.apache.maven.model.Repository;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.repository.LocalRepository;
import org.eclipse.aether.repository.LocalRepositoryManager;

/**
 * Lets the user's settings serve downloads and nothing else. It runs before any pom is read, and after the resolver has
 * taken its own copy of the logins and proxies.
 */
@Named
@Singleton
public final class UserSettings extends AbstractMavenLifecycleParticipant {
  private static final String COMPILER_PROPERTY =
      "maven\\.compiler\\.(source|target|release)|project\\.build\\.sourceEncoding";

  private final RepositorySystem system;

  @Inject
  public UserSettings(RepositorySystem system) {
    this.system = system;
  }

  @Override
  public void afterSessionStart(MavenSession maven) throws MavenExecutionException {
    DefaultRepositorySystemSession session = (DefaultRepositorySystemSession) maven.getRepositorySession();
    LocalRepository users = new LocalRepository(System.getProperty("branchmark.userRepository"));
    LocalRepositoryManager readOnly = system.newLocalRepositoryManager(session, users);
    session.setLocalRepositoryManager(new CopyingRepository(session.getLocalRepositoryManager(), readOnly));

    MavenExecutionRequest request = maven.getRequest();
    request.setServers(new ArrayList<>());
    request.setProxies(new ArrayList<>());
    request.getProfiles().forEach(UserSettings::dropProperties);
    request.getSystemProperties().keySet().removeIf(name -> name.toString().endsWith("Password"));
    try {
      for (String file : System.getProperty("branchmark.settingsFiles").split(File.pathSeparator)) {
        Files.deleteIfExists(Paths.get(file));
      }
    } catch (IOException error) {
      throw new MavenExecutionException("Branchmark cannot hide the settings from the build: " + error, error);
    }
  }

  /** A pom could filter a property into a resource. The profile's own repositories may still need one. */
  private static void dropProperties(Profile profile) {
    Properties properties = profile.getProperties();
    List<Repository> repositories = new ArrayList<>(profile.getRepositories());
    repositories.addAll(profile.getPluginRepositories());
    for (Repository repository : repositories) {
      if (repository.getUrl() == null) continue;
      for (String name : properties.stringPropertyNames()) {
        repository.setUrl(repository.getUrl().replace("${" + name + "}", properties.getProperty(name)));
      }
    }
    properties.keySet().removeIf(name -> !name.toString().matches(COMPILER_PROPERTY));
  }
}
