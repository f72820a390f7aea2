package io.github.stormproof.storm.examples.state;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.HdrHistogram.Histogram;

/** The span of wall time that a benchmark measures. The launcher announces it, and each spout task reports on it. */
public record MeasureWindow(long startMillis, long endMillis) {
    private static final String FILE = "window";
    private static final long SETTLE_MILLIS = 2000;

    /** The window that follows this one, in which the spouts go at half the rate that they reached. */
    public MeasureWindow atHalfRate() {
        return new MeasureWindow(endMillis + SETTLE_MILLIS, endMillis + SETTLE_MILLIS + endMillis - startMillis);
    }

    public double rate(Histogram latencies) {
        return latencies.getTotalCount() * 1e3 / (endMillis - startMillis);
    }

    public void announce(Path folder) throws IOException {
        publish(folder.resolve(FILE), ByteBuffer.allocate(2 * Long.BYTES).putLong(startMillis).putLong(endMillis).array());
    }

    public static MeasureWindow await(Path folder) throws IOException, InterruptedException {
        while (!Files.exists(folder.resolve(FILE))) {
            Thread.sleep(20);
        }
        ByteBuffer times = ByteBuffer.wrap(Files.readAllBytes(folder.resolve(FILE)));
        return new MeasureWindow(times.getLong(), times.getLong());
    }

    public Path reportFile(Path folder, String task) {
        return folder.resolve(task + "-" + startMillis + ".latencies");
    }

    public static void report(Path file, Histogram latencies) throws IOException {
        ByteBuffer encoded = ByteBuffer.allocate(latencies.getNeededByteBufferCapacity());
        latencies.encodeIntoByteBuffer(encoded);
        publish(file, encoded.array());
    }

    public static Histogram readReport(Path file) throws IOException {
        return Histogram.decodeFromByteBuffer(ByteBuffer.wrap(Files.readAllBytes(file)), 0);
    }

    private static void publish(Path file, byte[] content) throws IOException {
        Path draft = Files.write(file.resolveSibling(file.getFileName() + ".draft"), content);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
