package branchmark.maven;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.metadata.Metadata;
import org.eclipse.aether.repository.LocalArtifactRegistration;
import org.eclipse.aether.repository.LocalArtifactRequest;
import org.eclipse.aether.repository.LocalArtifactResult;
import org.eclipse.aether.repository.LocalMetadataRegistration;
import org.eclipse.aether.repository.LocalMetadataRequest;
import org.eclipse.aether.repository.LocalMetadataResult;
import org.eclipse.aether.repository.LocalRepository;
import org.eclipse.aether.repository.LocalRepositoryManager;
import org.eclipse.aether.repository.RemoteRepository;

/** Branchmark's own local repository. It takes what it lacks from the user's, which a build cannot write to. */
final class CopyingRepository implements LocalRepositoryManager {
  private final LocalRepositoryManager own;
  private final LocalRepositoryManager users;

  CopyingRepository(LocalRepositoryManager own, LocalRepositoryManager users) {
    this.own = own;
    this.users = users;
  }

  @Override
  public LocalArtifactResult find(RepositorySystemSession session, LocalArtifactRequest request) {
    LocalArtifactResult found = users.find(session, request);
    if (found.isAvailable() && copyIfNewer(found.getFile())) {
      List<String> contexts = Collections.singletonList(request.getContext());
      own.add(session, new LocalArtifactRegistration(request.getArtifact(), found.getRepository(), contexts));
    }
    return own.find(session, request);
  }

  @Override
  public LocalMetadataResult find(RepositorySystemSession session, LocalMetadataRequest request) {
    File found = users.find(session, request).getFile();
    if (found != null) copyIfNewer(found);
    return own.find(session, request);
  }

  /** Other builds share the repository, so a copy appears whole or not at all. */
  private boolean copyIfNewer(File file) {
    Path inner = users.getRepository().getBasedir().toPath().relativize(file.toPath());
    Path copy = getRepository().getBasedir().toPath().resolve(inner);
    if (!file.canRead() || file.lastModified() <= copy.toFile().lastModified()) return false;
    try {
      Path partial = Files.createDirectories(copy.getParent()).resolve(UUID.randomUUID() + ".part");
      Files.copy(file.toPath(), partial);
      Files.setLastModifiedTime(partial, Files.getLastModifiedTime(file.toPath()));
      Files.move(partial, copy, StandardCopyOption.ATOMIC_MOVE);
      return true;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  @Override
  public LocalRepository getRepository() {
    return own.getRepository();
  }

  @Override
  public String getPathForLocalArtifact(Artifact artifact) {
    return own.getPathForLocalArtifact(artifact);
  }

  @Override
  public String getPathForRemoteArtifact(Artifact artifact, RemoteRepository repository, String context) {
    return own.getPathForRemoteArtifact(artifact, repository, context);
  }

  @Override
  public String getPathForLocalMetadata(Metadata metadata) {
    return own.getPathForLocalMetadata(metadata);
  }

  @Override
  public String getPathForRemoteMetadata(Metadata metadata, RemoteRepository repository, String context) {
    return own.getPathForRemoteMetadata(metadata, repository, context);
  }

  @Override
  public void add(RepositorySystemSession session, LocalArtifactRegistration request) {
    own.add(session, request);
  }

  @Override
  public void add(RepositorySystemSession session, LocalMetadataRegistration request) {
    own.add(session, request);
  }
}
