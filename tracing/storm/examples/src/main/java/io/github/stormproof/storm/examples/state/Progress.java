package io.github.stormproof.storm.examples.state;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * One task's counters, in a file that its worker and the launcher both map. They outlive a worker, and
 * tell the launcher when a run is over.
 */
public final class Progress {
    /** Counts nothing, for bolts in a benchmark. */
    public static final Progress NONE = new Progress(null);

    private static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

    /** What a task publishes, or in the case of DRAIN is told. */
    public enum Counter {
        /** How often the task has started. */
        STARTS,
        /** Copies that it has sent. */
        SENT,
        /** Inputs that it has dealt with. */
        FINISHED,
        /** Above zero while the task has work that needs no further input. */
        BUSY,
        /** Above zero once a spout is to emit no new message. */
        DRAIN
    }

    private final ByteBuffer counters;

    private Progress(ByteBuffer counters) {
        this.counters = counters;
    }

    public static Progress of(Path folder, String task) {
        try (FileChannel file = FileChannel.open(folder.resolve(task + ".progress"),
                StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return new Progress(file.map(FileChannel.MapMode.READ_WRITE, 0, (long) Counter.values().length * Long.BYTES));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A task's name in file names. */
    public static String taskName(String component, int index) {
        return component.replace("/", "%2F") + "-" + index;
    }

    public long get(Counter counter) {
        return counters == null ? 0 : (long) LONGS.getVolatile(counters, counter.ordinal() * Long.BYTES);
    }

    public void set(Counter counter, long value) {
        if (counters != null) {
            LONGS.setRelease(counters, counter.ordinal() * Long.BYTES, value);
        }
    }

    public void add(Counter counter, long amount) {
        if (counters != null) {
            LONGS.getAndAdd(counters, counter.ordinal() * Long.BYTES, amount);
        }
    }
}
