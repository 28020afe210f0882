package branchmark.maven;

import java.io.IOException;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.exception.ExceptionHandler;
import org.apache.maven.execution.BuildFailure;
import org.apache.maven.execution.BuildSuccess;
import org.apache.maven.execution.BuildSummary;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.transfer.ArtifactNotFoundException;
import org.eclipse.aether.transfer.ArtifactTransferException;

/** When a build is over, lists the modules that failed or were skipped, in `unbuilt.json` among its records. */
@Named
@Singleton
public final class UnbuiltModules extends AbstractMavenLifecycleParticipant {
  private final ExceptionHandler handler;

  @Inject
  public UnbuiltModules(ExceptionHandler handler) {
    this.handler = handler;
  }

  @Override
  public void afterSessionEnd(MavenSession maven) throws MavenExecutionException {
    String folder = System.getProperty("branchmark.records");
    if (folder == null || maven.getProjects() == null) return;
    List<Map<String, Object>> unbuilt = new ArrayList<>();
    for (MavenProject project : maven.getProjects()) {
      BuildSummary summary = maven.getResult().getBuildSummary(project);
      if (summary instanceof BuildSuccess) continue;
      Map<String, Object> record = new LinkedHashMap<>();
      record.put("module", project.getBasedir());
      record.put("artifact", project.getArtifactId());
      if (summary instanceof BuildFailure) {
        Throwable cause = ((BuildFailure) summary).getCause();
        record.put("error", handler.handleException(cause).getMessage());
        record.put("transient", isFailedDownload(cause));
      }
      unbuilt.add(record);
    }
    try {
      Json.write(Paths.get(folder, "unbuilt.json"), unbuilt);
    } catch (IOException error) {
      throw new MavenExecutionException("Branchmark cannot record the build: " + error, error);
    }
  }

  /** A repository that says that it has no such file would say so again. */
  private static boolean isFailedDownload(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof ArtifactTransferException) return !(cause instanceof ArtifactNotFoundException);
    }
    return false;
  }
}
