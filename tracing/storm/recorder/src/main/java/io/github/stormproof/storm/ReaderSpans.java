package io.github.stormproof.storm;

/** The spans of one task's reading of one Kafka partition. */
final class ReaderSpans {
    /** Keeps the spans of a reader that runs for days in traces that can be looked at. */
    private static final int MOST_IN_TRACE = 1000;
    /** The contract's limit. */
    private static final long HIGHEST_COUNT = 1L << 31;

    private final Task task;
    private final String topic;
    private final String number;
    private final String partition;
    private final String group;
    private final boolean marks;
    private final SpanFields fields = new SpanFields();
    private Span head;
    private int inTrace;

    /** Without marks it leaves out resumes and commits, which prove something only together. */
    ReaderSpans(Task task, String topic, int number, String group, boolean marks) {
        this.task = task;
        this.topic = topic;
        this.number = String.valueOf(number);
        this.group = group;
        this.marks = marks;
        partition = Position.partitionName(topic, number);
    }

    void resume(long offset, boolean stored) {
        if (marks) {
            inTrace = 0;
            of("resume", SpanFields.INTERNAL, null, offset).text("tuple.reason", stored ? "stored" : "chosen");
            add();
        }
    }

    void fetch(long offset, long count) {
        of("fetch", SpanFields.CLIENT, "receive", offset).number("tuple.count", count).number("messaging.batch.message_count", count);
        add();
    }

    void gone(long offset, long count) {
        of("gone", SpanFields.INTERNAL, null, offset).number("tuple.count", Math.min(count, HIGHEST_COUNT));
        add();
    }

    void done(long offset) {
        of("done", SpanFields.INTERNAL, "process", offset).number("tuple.count", 1);
        add();
    }

    void commit(long offset) {
        if (marks) {
            of("commit", SpanFields.CLIENT, "settle", offset);
            add();
        }
    }

    private SpanFields of(String op, int kind, String type, long offset) {
        return fields.of(op, op + " " + partition, kind, false).text("tuple.partition", partition).number("tuple.offset", offset)
                .text("messaging.system", "kafka").text("messaging.consumer.group.name", group)
                .text("messaging.destination.name", topic).text("messaging.destination.partition.id", number)
                .text("messaging.operation.name", op).text("messaging.operation.type", type).number("messaging.kafka.offset", offset);
    }

    private void add() {
        synchronized (task) {
            if (!task.closed) {
                Span span = task.spans.add(fields, inTrace == 0 ? null : head);
                head = inTrace == 0 ? span : head;
                inTrace = (inTrace + 1) % MOST_IN_TRACE;
            }
        }
    }
}
