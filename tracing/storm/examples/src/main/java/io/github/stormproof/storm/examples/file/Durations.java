package io.github.stormproof.storm.examples.file;

import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads durations as Go writes them, such as 250ms and 1m30s. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("(\\d+\\.?\\d*|\\.\\d+)(ns|us|µs|ms|s|m|h)");
    private static final Map<String, Double> NANOS =
            Map.of("ns", 1.0, "us", 1e3, "µs", 1e3, "ms", 1e6, "s", 1e9, "m", 60e9, "h", 3600e9);

    private Durations() {}

    public static Duration parse(String text) {
        if (!"0".equals(text) && (text.isEmpty() || !PART.matcher(text).replaceAll("").isEmpty())) {
            throw new IllegalArgumentException("\"" + text + "\" is not a duration such as 250ms or 5s");
        }
        double nanos = PART.matcher(text).results()
                .mapToDouble(part -> Double.parseDouble(part.group(1)) * NANOS.get(part.group(2)))
                .sum();
        return Duration.ofNanos(Math.round(nanos));
    }

    /** Rounds up, since Storm counts timeouts and ticks in whole seconds. */
    public static int wholeSeconds(Duration duration) {
        return (int) Math.ceil(duration.toNanos() / 1e9);
    }
}
