package io.github.stormproof.storm;

import org.apache.storm.tuple.MessageId;
import org.apache.storm.tuple.Tuple;

/** Rides in the tuple that a bolt is given, as its message id, and leads back to what Storm delivered. */
final class Copy extends MessageId {
    final Tuple stamped;
    /** Null if the copy's emit could not be recorded. */
    final Span transfer;
    /** Null if the copy is untracked, or has been answered. */
    Unanswered.Bucket bucket;

    Copy(Tuple stamped, Span transfer) {
        super(stamped.getMessageId().getAnchorsToIds());
        this.stamped = stamped;
        this.transfer = transfer;
    }

    void answered() {
        if (bucket != null) {
            bucket.answered();
            bucket = null;
        }
    }
}
