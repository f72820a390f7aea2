package io.github.stormproof.storm;

import java.util.HexFormat;
import java.util.List;

/** Encodes an OTLP span: first the fields that its caller knows, and then the ids, times and number that the journal gives it. */
final class SpanFields {
    static final int INTERNAL = 1;
    static final int CLIENT = 3;
    static final int PRODUCER = 4;
    static final int CONSUMER = 5;
    private static final int SPAN_ATTRIBUTES = 9;
    /** Sampled, and it is known whether the parent is remote. */
    private static final int FLAGS = 0x101;
    private static final int FLAG_REMOTE = 0x200;

    private static final int IDS_AND_TIMES_SIZE = 18 + 10 + 9 + 9;
    private static final int PARENT_SIZE = 10;
    private static final Proto SEQ = new Proto().text(1, "tuple.seq");

    private final Proto encoded = new Proto();

    /** Starts from the fields of a template, which many spans share. */
    SpanFields from(SpanFields template) {
        encoded.clear();
        encoded.append(template.encoded);
        return this;
    }

    SpanFields of(String op, String name, int kind, boolean remoteParent) {
        encoded.clear();
        encoded.text(5, name).number(6, kind).fixed32(16, remoteParent ? FLAGS | FLAG_REMOTE : FLAGS);
        return text("tuple.op", op);
    }

    SpanFields of(String op, String name) {
        return of(op, name, INTERNAL, false);
    }

    SpanFields failed() {
        encoded.header(15, 2).number(3, 2);
        return this;
    }

    SpanFields link(Span to) {
        int link = encoded.begin(13);
        ids(encoded, to);
        encoded.fixed32(6, FLAGS).end(link);
        return this;
    }

    /** Leaves out an attribute whose value is null. */
    SpanFields text(String key, String value) {
        if (value != null) {
            text(encoded, SPAN_ATTRIBUTES, key, value);
        }
        return this;
    }

    SpanFields hex(String key, long value) {
        return text(key, HexFormat.of().toHexDigits(value));
    }

    SpanFields number(String key, long value) {
        attribute(encoded, SPAN_ATTRIBUTES, key, () -> encoded.number(3, value));
        return this;
    }

    SpanFields numbers(String key, int... values) {
        return array(key, () -> {
            for (int value : values) {
                message(encoded, 1, () -> encoded.number(3, value));
            }
        });
    }

    SpanFields texts(String key, List<String> values) {
        return array(key, () -> values.forEach(value -> message(encoded, 1, () -> encoded.text(1, value))));
    }

    private SpanFields array(String key, Runnable elements) {
        attribute(encoded, SPAN_ATTRIBUTES, key, () -> message(encoded, 5, elements));
        return this;
    }

    /** The parent may be null. Sizes are worked out ahead, so that nothing moves while the journal is locked. */
    void appendSpan(Proto out, Span span, Span parent, long start, long number) {
        int value = 1 + Proto.sizeOfVarint(number);
        int pair = SEQ.size() + 2 + value;
        ids(out.header(2, IDS_AND_TIMES_SIZE + (parent == null ? 0 : PARENT_SIZE) + encoded.size() + 2 + pair), span);
        if (parent != null) {
            out.header(4, 8).bigEndian(parent.id());
        }
        out.fixed64(7, start).fixed64(8, span.end()).append(encoded);
        out.header(SPAN_ATTRIBUTES, pair).append(SEQ).header(2, value).number(3, number);
    }

    private static void ids(Proto out, Span span) {
        out.header(1, 16).bigEndian(span.traceHigh()).bigEndian(span.traceLow()).header(2, 8).bigEndian(span.id());
    }

    static void text(Proto out, int field, String key, String value) {
        attribute(out, field, key, () -> out.text(1, value));
    }

    private static void attribute(Proto out, int field, String key, Runnable value) {
        int pair = out.begin(field);
        message(out.text(1, key), 2, value);
        out.end(pair);
    }

    static void message(Proto out, int field, Runnable content) {
        int begun = out.begin(field);
        content.run();
        out.end(begun);
    }
}
