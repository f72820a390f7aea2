package io.github.stormproof.storm;

import java.util.HexFormat;
import java.util.List;

/** Encodes the fields of an OTLP span that its caller knows: all but its ids, times and number. */
final class SpanFields {
    static final int INTERNAL = 1;
    static final int CLIENT = 3;
    static final int PRODUCER = 4;
    static final int CONSUMER = 5;
    private static final int SPAN_ATTRIBUTES = 9;
    /** Sampled, and it is known whether the parent is remote. */
    private static final int FLAGS = 0x101;
    private static final int FLAG_REMOTE = 0x200;

    final Proto encoded = new Proto();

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

    static void ids(Proto out, Span span) {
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
