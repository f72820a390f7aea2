package io.github.stormproof.storm;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;

/** Makes what is its owner's alone, since spans can hold tuples' values. What exists keeps its mode. */
final class Owned {
    private Owned() {}

    /** Makes a run's folder and the folder of traces in it. Those above may serve other users too. */
    static void traces(Path folder) throws IOException {
        Path above = folder.getParent().getParent();
        if (above != null && !Files.isDirectory(above)) {
            Files.createDirectories(above);
        }
        Files.createDirectories(folder, mode(folder, "rwx------"));
    }

    static Path file(Path path) throws IOException {
        return Files.createFile(path, mode(path, "rw-------"));
    }

    private static FileAttribute<?>[] mode(Path path, String mode) {
        if (!path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            return new FileAttribute<?>[0];
        }
        return new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))};
    }
}
