package io.github.stormproof.storm;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Counts a task's copies that are unanswered and younger than the timeout. It groups copies by their
 * time of arrival, so a bolt that never answers costs no memory.
 */
final class Unanswered {
    private static final long WIDTH = 100_000_000;

    static final class Bucket {
        private long end;
        private int copies;

        void answered() {
            copies--;
        }
    }

    private final Deque<Bucket> buckets = new ArrayDeque<>();
    private final long timeout;

    /** All times are in nanoseconds. */
    Unanswered(long timeout) {
        this.timeout = timeout;
    }

    Bucket add(long now) {
        if (buckets.isEmpty() || buckets.getLast().end <= now) {
            expire(now);
            buckets.add(new Bucket());
            buckets.getLast().end = now + WIDTH;
        }
        buckets.getLast().copies++;
        return buckets.getLast();
    }

    int count(long now) {
        expire(now);
        return buckets.stream().mapToInt(bucket -> bucket.copies).sum();
    }

    private void expire(long now) {
        while (!buckets.isEmpty() && (buckets.getFirst().copies == 0 || buckets.getFirst().end + timeout <= now)) {
            buckets.removeFirst();
        }
    }
}
