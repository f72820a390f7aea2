package io.github.stormproof.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReaperTest {
    /** A process that records two spans, says so, and lives until it is killed or its input ends. */
    public static final class Victim {
        private Victim() {}

        public static void main(String[] args) throws IOException {
            Reaper reaper = new Reaper(Path.of(args[0]), "run", "victim");
            Journal journal = Journal.create(Path.of(args[0], "victim" + Journal.SUFFIX), "run", "victim");
            new TaskSpans(journal, "bolt", 1).error("one", false);
            new TaskSpans(journal, "bolt", 1).error("two", false);
            journal.flush();
            System.out.close();
            System.in.transferTo(OutputStream.nullOutputStream());
            reaper.release();
        }
    }

    private static List<String> sweep(Reaper reaper) {
        List<String> reaped = new ArrayList<>();
        reaper.sweep((process, last) -> reaped.add(process + " " + last));
        return reaped;
    }

    @Test
    void aProcessIsReapedOnceItIsDeadAndOnlyByItsOwnRun(@TempDir Path folder) throws Exception {
        Reaper peer = new Reaper(folder, "run", "peer");
        Reaper stranger = new Reaper(folder, "other run", "stranger");
        Process victim = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp", System.getProperty("java.class.path"), Victim.class.getName(), folder.toString()).start();
        try {
            victim.getInputStream().readAllBytes();
            assertEquals(List.of(), sweep(peer));
        } finally {
            victim.toHandle().destroyForcibly(); // unlike Process's own, it leaves the input open
            victim.waitFor();
        }
        assertEquals(List.of(), sweep(stranger));
        assertEquals(List.of("victim 2"), sweep(peer));
        assertEquals(List.of(), sweep(peer));
    }
}
