package io.github.stormproof.storm;

import java.util.List;

/** The spans of one task. The caller holds the task's lock. */
final class TaskSpans {
    private final Journal journal;
    private final String component;
    private final int task;
    private final String label;
    private final SpanFields fields = new SpanFields();

    TaskSpans(Journal journal, String component, int task) {
        this.journal = journal;
        this.component = component;
        this.task = task;
        label = " [" + task + "]";
    }

    /** The message id, the position and the values may be null. */
    Span emit(String stream, int[] targets, Digests.Digest digest, List<Span> anchors, String messageId, Position position, String values) {
        fields.of("emit", "emit " + stream + label, SpanFields.PRODUCER, false).text("tuple.stream", stream)
                .numbers("tuple.targets", targets).hex("tuple.digest", digest.hash())
                .text("tuple.message_id", messageId).text("tuple.values", values);
        if (position != null) {
            fields.text("tuple.partition", position.partition()).number("tuple.offset", position.offset());
        }
        if (digest.opaque() > 0) {
            fields.number("tuple.opaque", digest.opaque());
        }
        if (anchors.isEmpty()) {
            return add(null, false);
        }
        fields.number("tuple.anchors", anchors.size());
        anchors.subList(1, anchors.size()).forEach(fields::link);
        return add(anchors.get(0), false);
    }

    /** The key may be null. */
    Span transfer(Span emit, int source, boolean local, long digest, String key) {
        String transport = local ? "local" : "tcp";
        fields.of("transfer", "transfer " + source + "→" + task + " " + transport, SpanFields.CONSUMER, !local)
                .text("tuple.transport", transport).hex("tuple.digest", digest).text("tuple.key", key);
        return add(emit, true);
    }

    void ack(Span transfer) {
        fields.of("ack", "ack" + label);
        add(transfer, true);
    }

    void fail(Span transfer) {
        fields.of("fail", "fail" + label).failed().text("tuple.reason", "the bolt called fail");
        add(transfer, true);
    }

    void settle(Span root, Outcome outcome) {
        fields.of("settle", "settle " + outcome.word).text("tuple.outcome", outcome.word);
        if (outcome != Outcome.ACKED) {
            fields.failed();
        }
        add(root, true);
    }

    void giveUp(Span root, String reason) {
        fields.of("give_up", "give up" + label).failed().text("tuple.reason", reason);
        add(root, false);
    }

    /** A fatal error ends the worker, and Storm starts the task afresh in another. */
    void error(String reason, boolean fatal) {
        fields.of("error", "error" + label).failed().text("tuple.reason", reason)
                .text("tuple.outcome", fatal ? "restarted" : "continued");
        add(null, false);
    }

    /** Adds a span whose other fields the caller has encoded. */
    Span add(SpanFields encoded, Span parent) {
        return add(encoded, parent, false);
    }

    private Span add(Span parent, boolean sinceParent) {
        return add(fields, parent, sinceParent);
    }

    private Span add(SpanFields encoded, Span parent, boolean sinceParent) {
        return journal.add(component, encoded.number("tuple.task", task).text("tuple.component", component), parent, sinceParent);
    }
}
