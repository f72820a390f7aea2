package io.github.stormproof.storm;

import java.nio.charset.StandardCharsets;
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
    private static final int HEX_DIGITS = 16;
    private static final Key SEQ = new Key("tuple.seq");

    /** An attribute's name. Keep those of frequent spans, which are then encoded once. */
    record Key(Proto encoded) {
        Key(String name) {
            this(new Proto(name.length() + 12).text(1, name));
        }

        /** Starts the attribute. The caller appends the content of its value, of the given size. */
        Proto begin(Proto out, int field, int valueSize) {
            return out.header(field, encoded.size() + Proto.sizeOfField(valueSize)).append(encoded).header(2, valueSize);
        }
    }

    private final Proto encoded = new Proto(256);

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

    SpanFields text(String key, String value) {
        return text(new Key(key), value);
    }

    /** Leaves out an attribute whose value is null. */
    SpanFields text(Key key, String value) {
        if (value != null) {
            text(encoded, SPAN_ATTRIBUTES, key, value);
        }
        return this;
    }

    static void text(Proto out, int field, Key key, String value) {
        byte[] utf8 = value.getBytes(StandardCharsets.UTF_8);
        key.begin(out, field, Proto.sizeOfField(utf8.length)).bytes(1, utf8);
    }

    SpanFields hex(Key key, long value) {
        key.begin(encoded, SPAN_ATTRIBUTES, Proto.sizeOfField(HEX_DIGITS)).header(1, HEX_DIGITS)
                .hexDigits((int) (value >>> 32)).hexDigits((int) value);
        return this;
    }

    SpanFields number(String key, long value) {
        return number(new Key(key), value);
    }

    SpanFields number(Key key, long value) {
        key.begin(encoded, SPAN_ATTRIBUTES, Proto.sizeOfNumber(value)).number(3, value);
        return this;
    }

    SpanFields numbers(Key key, int... values) {
        int size = 0;
        for (int value : values) {
            size += Proto.sizeOfField(Proto.sizeOfNumber(value));
        }
        beginArray(key, size);
        for (int value : values) {
            encoded.header(1, Proto.sizeOfNumber(value)).number(3, value);
        }
        return this;
    }

    SpanFields texts(String key, List<String> values) {
        Proto elements = new Proto(256);
        for (String value : values) {
            int element = elements.begin(1);
            elements.text(1, value).end(element);
        }
        beginArray(new Key(key), elements.size()).append(elements);
        return this;
    }

    private Proto beginArray(Key key, int size) {
        return key.begin(encoded, SPAN_ATTRIBUTES, Proto.sizeOfField(size)).header(5, size);
    }

    /** The parent may be null. The size is worked out ahead, so that nothing moves while the journal is locked. */
    void appendSpan(Proto out, Span span, Span parent, long start, long number) {
        int numberSize = Proto.sizeOfNumber(number);
        int seqSize = Proto.sizeOfField(SEQ.encoded.size() + Proto.sizeOfField(numberSize));
        ids(out.header(2, IDS_AND_TIMES_SIZE + (parent == null ? 0 : PARENT_SIZE) + encoded.size() + seqSize), span);
        if (parent != null) {
            out.header(4, 8).bigEndian(parent.id());
        }
        out.fixed64(7, start).fixed64(8, span.end()).append(encoded);
        SEQ.begin(out, SPAN_ATTRIBUTES, numberSize).number(3, number);
    }

    private static void ids(Proto out, Span span) {
        out.header(1, 16).bigEndian(span.traceHigh()).bigEndian(span.traceLow()).header(2, 8).bigEndian(span.id());
    }
}
