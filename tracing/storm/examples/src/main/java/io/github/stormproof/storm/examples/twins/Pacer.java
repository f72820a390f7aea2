package io.github.stormproof.storm.examples.twins;

/** Spaces one task's share of a spout's messages. It never blocks, as nextTuple must not. */
final class Pacer {
    private static final double LONGEST_CATCH_UP_NANOS = 100e6;

    private final double gapNanos;
    private final long origin = System.nanoTime();
    private final double offsetNanos;
    private double due = -1;

    Pacer(double perSecond, int index, int parallelism) {
        gapNanos = perSecond == 0 ? 0 : 1e9 * parallelism / perSecond;
        offsetNanos = gapNanos / parallelism * index;
    }

    /** Takes the next message's turn, if it has come. */
    boolean take() {
        if (gapNanos == 0) {
            return true;
        }
        long now = System.nanoTime() - origin;
        due = due < 0 ? now + offsetNanos : Math.max(due, now - LONGEST_CATCH_UP_NANOS);
        if (due > now) {
            return false;
        }
        due += gapNanos;
        return true;
    }
}
