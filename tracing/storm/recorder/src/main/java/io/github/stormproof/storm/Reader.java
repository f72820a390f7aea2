package io.github.stormproof.storm;

/**
 * Follows one task's reading of one partition. A KafkaSpout seeks back for each retry and polls again what it has had.
 * That is no resume, since the task still answers for what is pending below, and only new records are a fetch.
 */
final class Reader {
    /** What the consumer can be asked. */
    interface Log {
        long position();

        /** The lowest offset that is not deleted. It takes a request to the broker. */
        long start();
    }

    private static final long NONE = -1;

    private final ReaderSpans spans;
    private final Log log;
    /** Where the next poll begins, and the end of all that polls have come by. */
    private long asked = NONE;
    private long reached = NONE;
    private long began = NONE;
    private boolean beganAtStored;
    private long stored = NONE;

    Reader(ReaderSpans spans, Log log) {
        this.spans = spans;
        this.log = log;
    }

    void begin(long offset, boolean isStored) {
        spans.resume(offset, isStored);
        asked = offset;
        reached = offset;
        began = offset;
        beganAtStored = isStored;
    }

    void sought(long offset) {
        asked = offset;
        if (offset > reached) {
            begin(offset, false);
        }
    }

    /** Takes the offsets of a poll's records, which rise. */
    void polled(long... offsets) {
        if (offsets.length == 0) {
            return;
        }
        long found = Math.min(offsets[0], reached);
        if (asked < found) {
            spans.gone(asked, found - asked);
        }
        noteReset(offsets[0]);
        int first = 0;
        for (int i = 0; i < offsets.length; i++) {
            if (offsets[i] < reached) {
                first = i + 1;
            } else if (i + 1 == offsets.length || offsets[i + 1] != offsets[i] + 1) {
                spans.fetch(offsets[first], i + 1 - first);
                reached = offsets[i] + 1;
                first = i + 1;
            }
        }
        asked = offsets[offsets.length - 1] + 1;
    }

    /**
     * If unread records were deleted, the consumer goes on elsewhere in silence, which must not pass for a gap in the
     * log. Each transaction leaves a gap of one, too many to ask the broker about.
     */
    private void noteReset(long offset) {
        if (reached != NONE && offset - reached > (reached == began ? 0 : 1) && log.start() > reached) {
            begin(offset, false);
        }
    }

    void done(long offset) {
        spans.done(offset);
    }

    void commit(long offset) {
        long position = offset > reached ? Math.min(offset, log.position()) : reached;
        if (position > reached) { // the consumer has gone by markers, or by an aborted transaction
            noteReset(position);
            spans.fetch(position, 0);
            asked = position;
            reached = position;
        }
        spans.commit(offset);
    }

    /** The broker has taken this commit. */
    void stored(long offset) {
        stored = offset;
    }

    /** A reader that began elsewhere shows where the next will begin, or what it leaves unfinished would not be owed. */
    void end() {
        if (!beganAtStored && stored != NONE) {
            spans.resume(stored, true);
        }
    }
}
