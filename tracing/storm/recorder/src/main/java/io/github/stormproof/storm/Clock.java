package io.github.stormproof.storm;

import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** The time of spans. It is set by the wall clock once, and from then on never steps. */
final class Clock {
    private static final int SAMPLES = 1000;
    private static final long OFFSET = measureOffset();

    private Clock() {}

    /** In nanoseconds since 1970. */
    static long now() {
        return OFFSET + System.nanoTime();
    }

    /**
     * Takes the quickest of many readings. One alone can be milliseconds off, as classes load or the thread is
     * preempted, and a tuple would then seem to reach another worker before it was sent.
     */
    private static long measureOffset() {
        long quickest = Long.MAX_VALUE;
        long offset = 0;
        for (int i = 0; i < SAMPLES; i++) {
            long before = System.nanoTime();
            Instant wall = Instant.now();
            long took = System.nanoTime() - before;
            if (took < quickest) {
                quickest = took;
                offset = TimeUnit.SECONDS.toNanos(wall.getEpochSecond()) + wall.getNano() - (before + took / 2);
            }
        }
        return offset;
    }
}
