package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.state.MeasureWindow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleConsumer;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SingleWriterRecorder;

/** Times one spout task's messages from emit to ack, in nanoseconds, and reports those acked in the window. */
final class LatencyMeter {
    private static final int RING_SIZE = 1 << 14;

    private final SingleWriterRecorder latencies = new SingleWriterRecorder(1000, TimeUnit.HOURS.toNanos(1), 3);
    // A ring spares each message an allocation. One that is lapped while in flight moves to the map.
    private final long[] ids = new long[RING_SIZE];
    private final long[] emitTimes = new long[RING_SIZE];
    private final Map<Long, Long> lapped = new HashMap<>();

    /** After the first window, slowDown is given half of the rate in it. */
    LatencyMeter(Path folder, String task, DoubleConsumer slowDown) {
        Thread reporter = new Thread(() -> report(folder, task, slowDown), "latency-reporter");
        reporter.setDaemon(true);
        reporter.start();
    }

    void emitted(long id) {
        int slot = (int) id & RING_SIZE - 1;
        if (ids[slot] != 0) {
            lapped.put(ids[slot], emitTimes[slot]);
        }
        ids[slot] = id;
        emitTimes[slot] = System.nanoTime();
    }

    void acked(long id) {
        latencies.recordValue(System.nanoTime() - forget(id));
    }

    /** Returns when the message was emitted. */
    long forget(long id) {
        int slot = (int) id & RING_SIZE - 1;
        if (ids[slot] != id) {
            return lapped.remove(id);
        }
        ids[slot] = 0;
        return emitTimes[slot];
    }

    private void report(Path folder, String task, DoubleConsumer slowDown) {
        try {
            MeasureWindow window = MeasureWindow.await(folder);
            slowDown.accept(measure(window, folder, task) / 2);
            measure(window.atHalfRate(), folder, task);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns the rate in the window. */
    private double measure(MeasureWindow window, Path folder, String task) throws IOException, InterruptedException {
        TimeUnit.MILLISECONDS.sleep(window.startMillis() - System.currentTimeMillis());
        latencies.reset();
        TimeUnit.MILLISECONDS.sleep(window.endMillis() - System.currentTimeMillis());
        Histogram measured = latencies.getIntervalHistogram();
        MeasureWindow.report(window.reportFile(folder, task), measured);
        return window.rate(measured);
    }
}
