package io.github.stormproof.storm.examples;

import io.github.stormproof.storm.examples.state.MeasureWindow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.HdrHistogram.Histogram;

/** The figures of a benchmark. */
final class Measurement {
    private Measurement() {}

    static Duration cpuTime(List<ProcessHandle> workers) {
        return workers.stream().map(worker -> worker.info().totalCpuDuration().orElseThrow()).reduce(Duration.ZERO, Duration::plus);
    }

    static Histogram latencies(List<Path> reports) throws IOException {
        Histogram latencies = new Histogram(3);
        for (Path report : reports) {
            latencies.add(MeasureWindow.readReport(report));
        }
        return latencies;
    }

    static String json(MeasureWindow window, Histogram top, Histogram half, Duration cpuTime, List<ProcessHandle> workers)
            throws IOException {
        return String.format(Locale.ROOT, "{%s, \"peak_rss_bytes\": %d, \"cpu_seconds\": %.2f, \"at_half_rate\": {%s}}%n",
                figures(window, top), peakResidentBytes(workers), cpuTime.toMillis() / 1e3, figures(window, half));
    }

    private static String figures(MeasureWindow window, Histogram latencies) {
        return String.format(Locale.ROOT, "\"roots_per_second\": %.1f, \"p50_ms\": %.3f, \"p99_ms\": %.3f", window.rate(latencies),
                latencies.getValueAtPercentile(50) / 1e6, latencies.getValueAtPercentile(99) / 1e6);
    }

    private static long peakResidentBytes(List<ProcessHandle> workers) throws IOException {
        long kibibytes = 0;
        for (ProcessHandle worker : workers) {
            kibibytes += Files.readAllLines(Path.of("/proc", String.valueOf(worker.pid()), "status")).stream()
                    .filter(line -> line.startsWith("VmHWM:"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", ""))).sum();
        }
        return kibibytes * 1024;
    }
}
