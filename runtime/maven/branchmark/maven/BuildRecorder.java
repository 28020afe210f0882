package branchmark.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;

/** Writes a record of each compilation and test run into the folder `branchmark.records`, and runs no test. */
@Named
@Singleton
public final class BuildRecorder implements MojoExecutionListener {
  private final String folder = System.getProperty("branchmark.records");
  private final AtomicInteger count = new AtomicInteger();
  private final Set<File> processed = ConcurrentHashMap.newKeySet();
  private final Map<MojoExecution, Compilation> running = new ConcurrentHashMap<>();

  @Override
  public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
    if (folder == null) return;
    MojoExecution execution = event.getExecution();
    String goal = execution.getArtifactId() + ":" + execution.getGoal();
    ConfiguredMojo mojo = new ConfiguredMojo(event.getMojo());
    boolean test = goal.equals("maven-compiler-plugin:testCompile");
    try {
      if (goal.equals("maven-surefire-plugin:test")) {
        write(event, TestRun.record(mojo, event.getProject(), classpaths(event)));
        mojo.call("setSkipTests", true);
      } else if ((test || goal.equals("maven-compiler-plugin:compile")) && Compilation.counts(mojo, test)) {
        running.put(execution, new Compilation(mojo, test, processed));
      }
    } catch (ReflectiveOperationException | IOException error) {
      throw unreadable(execution, error);
    }
  }

  @Override
  public void afterMojoExecutionSuccess(MojoExecutionEvent event) throws MojoExecutionException {
    Compilation compilation = running.remove(event.getExecution());
    if (compilation == null) return;
    processed.addAll(compilation.processed());
    try {
      write(event, compilation.record(event.getProject(), classpaths(event)));
    } catch (ReflectiveOperationException | IOException | DependencyResolutionRequiredException error) {
      throw unreadable(event.getExecution(), error);
    }
  }

  @Override
  public void afterExecutionFailure(MojoExecutionEvent event) {
    running.remove(event.getExecution());
  }

  private static Classpaths classpaths(MojoExecutionEvent event) {
    return new Classpaths(event.getSession().getRepositorySession(), event.getProject());
  }

  private void write(MojoExecutionEvent event, Map<String, Object> record) throws IOException {
    MavenProject project = event.getProject();
    record.put("module", project.getBasedir());
    record.put("artifact", project.getArtifactId());
    record.put("buildFolder", project.getBuild().getDirectory());
    Json.write(Paths.get(folder, String.format("%06d.json", count.incrementAndGet())), record);
  }

  private static MojoExecutionException unreadable(MojoExecution execution, Exception error) {
    Throwable cause = error.getCause() == null ? error : error.getCause();
    String plugin = execution.getArtifactId() + " " + execution.getVersion();
    return new MojoExecutionException("Branchmark cannot read the settings of " + plugin + ": " + cause, cause);
  }
}
