package branchmark.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.execution.ProjectExecutionEvent;
import org.apache.maven.execution.ProjectExecutionListener;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;

/** Writes a record of each compilation and test run into the folder `branchmark.records`, and runs no test. */
@Named
@Singleton
public final class BuildRecorder implements MojoExecutionListener, ProjectExecutionListener {
  private static final String SUREFIRE = "maven-surefire-plugin:test";

  private final String folder = System.getProperty("branchmark.records");
  private final AtomicInteger count = new AtomicInteger();
  private final Set<File> processed = ConcurrentHashMap.newKeySet();
  private final Map<MojoExecution, Compilation> running = new ConcurrentHashMap<>();
  /** The configuration of each of Surefire's executions, before it was told to skip its tests. */
  private final Map<MojoExecution, Xpp3Dom> unskipped = new ConcurrentHashMap<>();
  private final RepositorySystem system;

  @Inject
  public BuildRecorder(RepositorySystem system) {
    this.system = system;
  }

  @Override
  public void beforeProjectLifecycleExecution(ProjectExecutionEvent event) {
    if (folder != null) skipTests(event.getExecutionPlan());
  }

  private void skipTests(List<MojoExecution> plan) {
    for (MojoExecution execution : plan) {
      execution.getForkedExecutions().values().forEach(this::skipTests);
      if (!goalOf(execution).equals(SUREFIRE)) continue;
      unskipped.putIfAbsent(execution, execution.getConfiguration());
      Xpp3Dom skip = new Xpp3Dom("skipTests");
      skip.setValue("true");
      Xpp3Dom skipping = new Xpp3Dom("configuration");
      skipping.addChild(skip);
      execution.setConfiguration(Xpp3Dom.mergeXpp3Dom(skipping, execution.getConfiguration()));
    }
  }

  @Override
  public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
    if (folder == null) return;
    MojoExecution execution = event.getExecution();
    String goal = goalOf(execution);
    boolean test = goal.equals("maven-compiler-plugin:testCompile");
    try {
      if (goal.equals(SUREFIRE)) {
        Step step = new Step(event.getSession(), execution, unskipped.get(execution), system);
        write(event.getProject(), new TestRun(step).record());
      } else if (test || goal.equals("maven-compiler-plugin:compile")) {
        Step step = new Step(event.getSession(), execution, execution.getConfiguration(), system);
        if (Compilation.counts(step.parameters, test)) running.put(execution, new Compilation(step, test, processed));
      }
    } catch (IOException | RepositoryException | IllegalArgumentException error) {
      throw unreadable(execution, error);
    }
  }

  @Override
  public void afterMojoExecutionSuccess(MojoExecutionEvent event) throws MojoExecutionException {
    Compilation compilation = running.remove(event.getExecution());
    if (compilation == null) return;
    processed.addAll(compilation.processed());
    try {
      write(event.getProject(), compilation.record());
    } catch (IOException | RepositoryException | IllegalArgumentException | DependencyResolutionRequiredException error) {
      throw unreadable(event.getExecution(), error);
    }
  }

  @Override
  public void afterExecutionFailure(MojoExecutionEvent event) {
    running.remove(event.getExecution());
  }

  @Override
  public void beforeProjectExecution(ProjectExecutionEvent event) {}

  @Override
  public void afterProjectExecutionSuccess(ProjectExecutionEvent event) {}

  @Override
  public void afterProjectExecutionFailure(ProjectExecutionEvent event) {}

  private static String goalOf(MojoExecution execution) {
    return execution.getArtifactId() + ":" + execution.getGoal();
  }

  private void write(MavenProject project, Map<String, Object> record) throws IOException {
    record.put("module", project.getBasedir());
    record.put("artifact", project.getArtifactId());
    record.put("buildFolder", project.getBuild().getDirectory());
    Json.write(Paths.get(folder, String.format("%06d.json", count.incrementAndGet())), record);
  }

  private static MojoExecutionException unreadable(MojoExecution execution, Exception error) {
    String plugin = execution.getArtifactId() + " " + execution.getVersion();
    return new MojoExecutionException("Branchmark cannot read the settings of " + plugin + ": " + error, error);
  }
}
