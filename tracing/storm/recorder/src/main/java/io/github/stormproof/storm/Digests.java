package io.github.stormproof.storm;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Registration;
import com.esotericsoftware.kryo.serializers.FieldSerializer;
import com.esotericsoftware.kryo.serializers.RecordSerializer;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.storm.serialization.SerializationFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hashes values by their content, so that a trip through Kryo changes nothing. Neither hashCode nor Kryo's bytes
 * would do: the one differs between JVMs, and the other with the order of a map.
 */
final class Digests {
    private static final Logger LOG = LoggerFactory.getLogger(Digests.class);

    private enum Kind { NULL, TEXT, INTEGER, LONG, DOUBLE, BYTES, PRINTED, LIST, SET, MAP, OBJECT, OPAQUE }

    /** The hash of a tuple's values, and how many of them it leaves out, in whole or in part. */
    record Digest(long hash, int opaque) {}

    /** Where a walk notes a class that it could not see inside. */
    private static final class Unseen {
        private Class<?> type;
    }

    /** The containers around a value, to stop at a cycle. */
    private record Enclosing(Object value, Enclosing outer) {}

    /** Its hashCode is no stand-in for such a key: that is what the rule grouping puts to the test. */
    static final class OpaqueKey extends RuntimeException {
        OpaqueKey(Class<?> type) {
            super("keys of " + type.getName() + " cannot be compared", null, false, false);
        }
    }

    private final Kryo kryo;
    private final Map<Class<?>, Optional<List<Field>>> sentFields = new ConcurrentHashMap<>();

    Digests(Map<String, Object> conf) {
        kryo = SerializationFactory.getKryo(conf);
    }

    Digest of(List<Object> values) {
        long hash = seed(Kind.LIST);
        int opaque = 0;
        Unseen unseen = new Unseen();
        for (Object value : values) {
            unseen.type = null;
            hash = mix(hash, hash(value, null, unseen));
            opaque += unseen.type == null ? 0 : 1;
        }
        return new Digest(hash, opaque);
    }

    /** Throws {@link OpaqueKey} at a value that it cannot see inside. */
    long ofKey(Object value) {
        Unseen unseen = new Unseen();
        long hash = hash(value, null, unseen);
        if (unseen.type != null) {
            throw new OpaqueKey(unseen.type);
        }
        return hash;
    }

    /** Returns "#" and a salted hash. It has 96 bits, since two keys with one hash would look like one key on two tasks. */
    String keyHash(List<Object> key, long salt) {
        long high = salt;
        long low = ~salt;
        for (Object value : key) {
            if (value instanceof String text) {
                high = text(high, text);
                low = text(low, text);
            } else {
                long hash = ofKey(value);
                high = mix(high, hash);
                low = mix(low, hash);
            }
        }
        return "#" + Base64.getUrlEncoder().encodeToString(ByteBuffer.allocate(12).putLong(high).putInt((int) low).array());
    }

    private long hash(Object value, Enclosing outer, Unseen unseen) {
        if (value == null) {
            return seed(Kind.NULL);
        } else if (value instanceof String text) {
            return text(seed(Kind.TEXT), text);
        } else if (value instanceof Integer number) {
            return mix(seed(Kind.INTEGER), number);
        } else if (value instanceof Long number) {
            return mix(seed(Kind.LONG), number);
        } else if (value instanceof Double number) {
            return mix(seed(Kind.DOUBLE), Double.doubleToLongBits(number));
        } else if (value instanceof byte[] bytes) {
            long hash = seed(Kind.BYTES);
            for (byte b : bytes) {
                hash = mix(hash, b);
            }
            return hash;
        }
        String printed = printed(value);
        if (printed != null) {
            return text(text(seed(Kind.PRINTED), value.getClass().getName()), printed);
        }
        for (Enclosing e = outer; e != null; e = e.outer) {
            if (e.value == value) { // NOPMD: it is the same object that makes a cycle
                return seed(Kind.OPAQUE);
            }
        }
        return container(value, new Enclosing(value, outer), unseen);
    }

    /** Returns null unless the value has a text that says all about it. */
    static String printed(Object value) {
        if (value instanceof Enum<?> constant) {
            return constant.name();
        }
        if (value.getClass() == Date.class) {
            return Long.toString(((Date) value).getTime());
        }
        boolean whole = value instanceof Boolean || value instanceof Character || value instanceof Byte
                || value instanceof Short || value instanceof Float || value instanceof BigInteger
                || value instanceof BigDecimal || value instanceof UUID
                || value instanceof TemporalAccessor && value.getClass().getName().startsWith("java.time.");
        return whole ? value.toString() : null;
    }

    private long container(Object value, Enclosing self, Unseen unseen) {
        if (value instanceof List<?> list) {
            return ordered(seed(Kind.LIST), list, self, unseen);
        } else if (value instanceof Collection<?> set) {
            return mix(seed(Kind.SET), set.stream().mapToLong(item -> hash(item, self, unseen)).sum());
        } else if (value instanceof Map<?, ?> map) {
            return mix(seed(Kind.MAP), map.entrySet().stream()
                    .mapToLong(e -> mix(mix(0, hash(e.getKey(), self, unseen)), hash(e.getValue(), self, unseen))).sum());
        }
        List<Object> parts = new ArrayList<>();
        if (value.getClass().isArray()) {
            for (int i = 0; i < Array.getLength(value); i++) {
                parts.add(Array.get(value, i));
            }
        } else {
            Optional<List<Field>> fields = sentFields.computeIfAbsent(value.getClass(), this::findSentFields);
            if (fields.isEmpty()) {
                unseen.type = value.getClass();
                return seed(Kind.OPAQUE);
            }
            fields.get().forEach(field -> parts.add(read(field, value)));
        }
        return ordered(text(seed(Kind.OBJECT), value.getClass().getName()), parts, self, unseen);
    }

    private long ordered(long seed, List<?> items, Enclosing self, Unseen unseen) {
        long hash = seed;
        for (Object item : items) {
            hash = mix(hash, hash(item, self, unseen));
        }
        return hash;
    }

    /** Only of Kryo's own field serializer is it known what arrives. */
    private synchronized Optional<List<Field>> findSentFields(Class<?> type) {
        Registration registration = kryo.getClassResolver().getRegistration(type);
        if (registration != null && registration.getSerializer().getClass() == FieldSerializer.class) {
            FieldSerializer<?> serializer = (FieldSerializer<?>) registration.getSerializer();
            return accessible(type, Arrays.stream(serializer.getFields()).map(FieldSerializer.CachedField::getField).toList());
        }
        if (type.isRecord() && registration != null && registration.getSerializer().getClass() == RecordSerializer.class) {
            return accessible(type, Arrays.stream(type.getDeclaredFields())
                    .filter(field -> !Modifier.isStatic(field.getModifiers())).toList());
        }
        return opaque(type);
    }

    private static Optional<List<Field>> accessible(Class<?> type, List<Field> fields) {
        return fields.stream().allMatch(Field::trySetAccessible) ? Optional.of(fields) : opaque(type);
    }

    private static Optional<List<Field>> opaque(Class<?> type) {
        LOG.warn("stormproof cannot see inside {}, so the rule integrity does not cover such values", type.getName());
        return Optional.empty();
    }

    static Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private static long seed(Kind kind) {
        return mix(0, kind.ordinal());
    }

    private static long text(long seed, String text) {
        long hash = seed;
        for (int i = 0; i < text.length(); i++) {
            hash = mix(hash, text.charAt(i));
        }
        return mix(hash, text.length());
    }

    private static long mix(long hash, long value) {
        long mixed = (Long.rotateLeft(hash, 23) + value + 1) * 0x9e3779b97f4a7c15L;
        mixed = (mixed ^ mixed >>> 32) * 0xbf58476d1ce4e5b9L;
        return mixed ^ mixed >>> 29;
    }
}
