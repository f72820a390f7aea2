package io.github.stormproof.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnedTest {
    private static String mode(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    @Test
    void aNewFolderAndItsJournalAreTheOwnersAlone(@TempDir Path temporary) throws IOException {
        Path traces = temporary.resolve("runs/new/traces");
        Owned.traces(traces);
        Journal.create(traces.resolve("w.otlp"), "run", "w");
        assertEquals("rwx------", mode(traces.getParent()));
        assertEquals("rwx------", mode(traces));
        assertEquals("rw-------", mode(traces.resolve("w.otlp")));
    }

    @Test
    void aFolderThatExistsKeepsItsMode(@TempDir Path run) throws IOException {
        Files.setPosixFilePermissions(run, PosixFilePermissions.fromString("rwxr-x--x"));
        Owned.traces(run.resolve("traces"));
        assertEquals("rwxr-x--x", mode(run));
    }
}
