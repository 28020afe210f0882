package branchmark.shared;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

public final class Folders {
    private static final Path WORKING = Path.of("").toAbsolutePath();

    private Folders() {}

    /** Leaves `dir` there and empty. Links are removed, not followed. The working folder is emptied, and stays. */
    public static Path empty(Path dir) throws IOException {
        Files.createDirectories(dir);
        File folder = dir.toFile();
        folder.setReadable(true);
        folder.setWritable(true);
        folder.setExecutable(true);
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(dir)) {
            for (Path entry : entries) {
                boolean isFolder = Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS);
                if (isFolder) {
                    empty(entry);
                }
                if (!isFolder || !WORKING.startsWith(entry)) {
                    Files.delete(entry);
                }
            }
        }
        return dir;
    }
}
