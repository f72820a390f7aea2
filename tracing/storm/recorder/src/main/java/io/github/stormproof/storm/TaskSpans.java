package io.github.stormproof.storm;

import io.github.stormproof.storm.SpanFields.Key;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The spans of one task. What the frequent ones have in common is encoded once. The caller holds the task's lock. */
final class TaskSpans {
    private static final Key DIGEST = new Key("tuple.digest");
    private static final Key KEY = new Key("tuple.key");
    private static final Key TARGETS = new Key("tuple.targets");
    private static final Key MESSAGE_ID = new Key("tuple.message_id");
    private static final Key VALUES = new Key("tuple.values");
    private static final Key ANCHORS = new Key("tuple.anchors");
    private static final Key PARTITION = new Key("tuple.partition");
    private static final Key OFFSET = new Key("tuple.offset");

    private final Journal journal;
    private final String component;
    private final int task;
    private final String label;
    private final SpanFields fields = new SpanFields();
    private final Map<String, SpanFields> emits = new HashMap<>();
    /** By the source's task, which is negated if it is remote. */
    private final Map<Integer, SpanFields> transfers = new HashMap<>();
    private final Map<Outcome, SpanFields> settles = new EnumMap<>(Outcome.class);
    private final SpanFields ack;
    private final SpanFields fail;

    TaskSpans(Journal journal, String component, int task) {
        this.journal = journal;
        this.component = component;
        this.task = task;
        label = " [" + task + "]";
        ack = own(new SpanFields().of("ack", "ack" + label));
        fail = own(new SpanFields().of("fail", "fail" + label).failed().text("tuple.reason", "the bolt called fail"));
    }

    /** The message id, the position and the values may be null. */
    Span emit(String stream, int[] targets, Digests.Digest digest, List<Span> anchors, String messageId, Position position, String values) {
        fields.from(emits.computeIfAbsent(stream, this::emitTemplate)).numbers(TARGETS, targets).hex(DIGEST, digest.hash())
                .text(MESSAGE_ID, messageId).text(VALUES, values);
        if (position != null) {
            fields.text(PARTITION, position.partition()).number(OFFSET, position.offset());
        }
        if (digest.opaque() > 0) {
            fields.number("tuple.opaque", digest.opaque());
        }
        if (anchors.isEmpty()) {
            return add(fields, null, false);
        }
        fields.number(ANCHORS, anchors.size());
        for (int i = 1; i < anchors.size(); i++) {
            fields.link(anchors.get(i));
        }
        return add(fields, anchors.get(0), false);
    }

    private SpanFields emitTemplate(String stream) {
        return own(new SpanFields().of("emit", "emit " + stream + label, SpanFields.PRODUCER, false).text("tuple.stream", stream));
    }

    /** The key may be null. */
    Span transfer(Span emit, int source, boolean local, long digest, String key) {
        fields.from(transfers.computeIfAbsent(local ? source : -source, this::transferTemplate));
        return add(fields.hex(DIGEST, digest).text(KEY, key), emit, true);
    }

    private SpanFields transferTemplate(int source) {
        String transport = source < 0 ? "tcp" : "local";
        return own(new SpanFields().of("transfer", "transfer " + Math.abs(source) + "→" + task + " " + transport, SpanFields.CONSUMER, source < 0)
                .text("tuple.transport", transport));
    }

    void ack(Span transfer) {
        add(ack, transfer, true);
    }

    void fail(Span transfer) {
        add(fail, transfer, true);
    }

    void settle(Span root, Outcome outcome) {
        add(settles.computeIfAbsent(outcome, this::settleTemplate), root, true);
    }

    private SpanFields settleTemplate(Outcome outcome) {
        SpanFields settle = new SpanFields().of("settle", "settle " + outcome.word).text("tuple.outcome", outcome.word);
        return own(outcome == Outcome.ACKED ? settle : settle.failed());
    }

    void giveUp(Span root, String reason) {
        add(fields.of("give_up", "give up" + label).failed().text("tuple.reason", reason), root);
    }

    /** A fatal error ends the worker, and Storm starts the task afresh in another. */
    void error(String reason, boolean fatal) {
        add(fields.of("error", "error" + label).failed().text("tuple.reason", reason)
                .text("tuple.outcome", fatal ? "restarted" : "continued"), null);
    }

    /** Adds a span whose other fields the caller has encoded. */
    Span add(SpanFields encoded, Span parent) {
        return add(own(encoded), parent, false);
    }

    private SpanFields own(SpanFields encoded) {
        return encoded.number("tuple.task", task);
    }

    private Span add(SpanFields whole, Span parent, boolean sinceParent) {
        return journal.add(component, whole, parent, sinceParent);
    }
}
