package io.github.stormproof.storm;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ObjLongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Vouches for the journals of dead workers. Each worker keeps a locked file that names its run. The system lifts
 * the lock when the process dies, and never while it is only paused, so whoever can take it knows that the
 * journal will not grow.
 */
final class Reaper {
    private static final Logger LOG = LoggerFactory.getLogger(Reaper.class);
    private static final String SUFFIX = ".alive";
    /** The processes that live in this JVM. Merely to open and close their files would lift their locks. */
    private static final Set<String> HERE = ConcurrentHashMap.newKeySet();

    private final Path folder;
    private final String run;
    private final String process;
    private final RandomAccessFile sign;
    private boolean sweeping = true;

    Reaper(Path folder, String run, String process) throws IOException {
        this.folder = folder;
        this.run = run;
        this.process = process;
        HERE.add(process);
        // The file gets its name only once it is locked.
        Path fresh = folder.resolve(process + SUFFIX + ".new");
        sign = new RandomAccessFile(Owned.file(fresh).toFile(), "rw");
        sign.writeUTF(run);
        sign.getChannel().lock();
        Files.move(fresh, folder.resolve(process + SUFFIX));
    }

    /** Calls reap with each dead process of this run and the last number in its journal. */
    void sweep(ObjLongConsumer<String> reap) {
        synchronized (HERE) {
            if (!sweeping) {
                return;
            }
            try (DirectoryStream<Path> signs = Files.newDirectoryStream(folder, "*" + SUFFIX)) {
                for (Path other : signs) {
                    reapIfDead(other, reap);
                }
            } catch (IOException e) {
                LOG.warn("stormproof cannot look for dead workers in {}", folder, e);
            }
        }
    }

    private void reapIfDead(Path other, ObjLongConsumer<String> reap) {
        String name = other.getFileName().toString();
        String owner = name.substring(0, name.length() - SUFFIX.length());
        if (HERE.contains(owner)) {
            return;
        }
        try (RandomAccessFile file = new RandomAccessFile(other.toFile(), "r")) {
            if (run.equals(file.readUTF()) && file.getChannel().tryLock(0, Long.MAX_VALUE, true) != null && Files.exists(other)) {
                Path journal = folder.resolve(owner + Journal.SUFFIX);
                long last = Files.exists(journal) ? Journal.lastNumber(journal) : 0;
                if (last > 0) {
                    reap.accept(owner, last);
                }
                Files.deleteIfExists(other);
            }
        } catch (IOException e) {
            LOG.debug("stormproof cannot reap {}", other, e); // the next sweep tries again
        }
    }

    /** Waits for a sweep that is under way. */
    void stopSweeping() {
        synchronized (HERE) {
            sweeping = false;
        }
    }

    /** Says that this process's journal is whole. */
    void release() {
        try (sign) {
            Files.deleteIfExists(folder.resolve(process + SUFFIX));
        } catch (IOException e) {
            LOG.debug("stormproof cannot remove its lock", e); // at worst it is reaped needlessly
        }
        HERE.remove(process);
    }
}
