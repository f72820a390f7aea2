package io.github.stormproof.storm;

import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.TracesData;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A span as OpenTelemetry's own classes read it, with its resource's attributes among its own. */
record Decoded(io.opentelemetry.proto.trace.v1.Span span, Map<String, Object> attributes) {
    static List<Decoded> all(byte[] journal) {
        List<Decoded> spans = new ArrayList<>();
        ByteBuffer frames = ByteBuffer.wrap(journal);
        while (frames.hasRemaining()) {
            byte[] frame = new byte[frames.getInt()];
            frames.get(frame);
            for (ResourceSpans group : parse(frame).getResourceSpansList()) {
                for (var span : group.getScopeSpans(0).getSpansList()) {
                    Map<String, Object> attributes = new HashMap<>();
                    put(attributes, group.getResource().getAttributesList());
                    put(attributes, span.getAttributesList());
                    spans.add(new Decoded(span, attributes));
                }
            }
        }
        return spans;
    }

    private static TracesData parse(byte[] frame) {
        try {
            return TracesData.parseFrom(frame);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void put(Map<String, Object> into, List<KeyValue> attributes) {
        attributes.forEach(attribute -> into.put(attribute.getKey(), value(attribute.getValue())));
    }

    private static Object value(AnyValue value) {
        if (value.hasArrayValue()) {
            return value.getArrayValue().getValuesList().stream().map(Decoded::value).toList();
        }
        return value.hasIntValue() ? (Object) value.getIntValue() : value.getStringValue();
    }

    Object get(String name) {
        return attributes.get("tuple." + name);
    }

    long id() {
        return span.getSpanId().asReadOnlyByteBuffer().getLong();
    }

    long parent() {
        return span.getParentSpanId().isEmpty() ? 0 : span.getParentSpanId().asReadOnlyByteBuffer().getLong();
    }
}
