package io.github.stormproof.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.io.Serializable;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.storm.Config;
import org.apache.storm.serialization.KryoValuesDeserializer;
import org.apache.storm.serialization.KryoValuesSerializer;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.Utils;
import org.junit.jupiter.api.Test;

class DigestsTest {
    public static class Order {
        Object item;
        transient int cached;
    }

    public record Point(int x, int y) {}

    /** Not registered, so it travels by Java's serialization. */
    record Opaque(int content) implements Serializable {}

    private final Map<String, Object> conf = conf();
    private final Digests digests = new Digests(conf);

    private static Map<String, Object> conf() {
        Map<String, Object> conf = new HashMap<>(Utils.readDefaultConfig());
        conf.put(Config.TOPOLOGY_FALL_BACK_ON_JAVA_SERIALIZATION, true);
        conf.put(Config.TOPOLOGY_KRYO_REGISTER, List.of(Order.class.getName(), Point.class.getName(), TimeUnit.class.getName()));
        return conf;
    }

    private static Order order(Object item) {
        Order order = new Order();
        order.item = item;
        order.cached = 1;
        return order;
    }

    private static Object value(Random random, int depth) {
        return switch (random.nextInt(depth < 3 ? 14 : 10)) {
            case 0 -> null;
            case 1 -> random.nextInt();
            case 2 -> random.nextLong();
            case 3 -> Double.longBitsToDouble(random.nextLong());
            case 4 -> "" + (char) random.nextInt(1 << 16) + random.nextInt();
            case 5 -> Long.toString(random.nextLong()).getBytes(StandardCharsets.UTF_8);
            case 6 -> new BigInteger(90, random);
            case 7 -> TimeUnit.values()[random.nextInt(7)];
            case 8 -> new Point(random.nextInt(), random.nextInt());
            case 9 -> new Opaque(random.nextInt());
            case 10 -> order(value(random, depth + 1));
            case 11 -> new Values(value(random, depth + 1), value(random, depth + 1));
            case 12 -> {
                Set<Object> roomy = new HashSet<>(1024); // its order changes on the way
                random.ints(5).forEach(roomy::add);
                yield roomy;
            }
            default -> {
                Map<Object, Object> roomy = new HashMap<>(1024);
                random.ints(4).forEach(key -> roomy.put(key, value(random, depth + 1)));
                yield roomy;
            }
        };
    }

    @Test
    void aTripThroughKryoKeepsTheDigestAndTheKey() {
        Random random = new Random(1);
        KryoValuesSerializer sender = new KryoValuesSerializer(conf);
        KryoValuesDeserializer receiver = new KryoValuesDeserializer(conf);
        for (int i = 0; i < 3000; i++) {
            List<Object> sent = new Values(value(random, 0), value(random, 0));
            List<Object> received = receiver.deserialize(sender.serialize(sent));
            assertEquals(digests.of(sent), digests.of(received), sent::toString);
            assertEquals(keyOrRefusal(sent), keyOrRefusal(received), sent::toString);
        }
    }

    @Test
    void unequalValuesHaveTheirOwnDigestAndKey() {
        List<Object> all = Arrays.asList(null, "null", "", 1, 1L, 1.0, 1f, (short) 1, "1", "1L", true, "true", 0.0, -0.0, "?", "\ud800",
                "\ud801", "a\",\"b", "x".repeat(200), "x".repeat(201), new byte[] {1}, new byte[] {1, 0}, new int[] {1}, List.of(),
                List.of(1, 2), List.of(2, 1), List.of(List.of(1), 2), List.of(List.of(1, 2)), Set.of(1, 2), Map.of(1, 2), Map.of(2, 1),
                order(1), order(2), new Point(1, 2), new Point(2, 1), TimeUnit.DAYS, TimeUnit.HOURS);
        assertEquals(all.size(), all.stream().map(value -> digests.of(new Values(value))).collect(Collectors.toSet()).size());
        assertEquals(all.size(), all.stream().map(value -> Texts.key(new Values(value), digests))
                .map(key -> new String(key.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8)).collect(Collectors.toSet()).size());
        assertEquals(all.size(), all.stream().map(value -> digests.keyHash(new Values(value), 7)).distinct().count());
        assertNotEquals(digests.keyHash(List.of("ab", "c"), 7), digests.keyHash(List.of("a", "bc"), 7));
        assertNotEquals(digests.keyHash(List.of("a"), 7), digests.keyHash(List.of("a"), 8));
    }

    private String keyOrRefusal(List<Object> values) {
        try {
            return Texts.key(values, digests) + digests.keyHash(values, 7);
        } catch (Digests.OpaqueKey e) {
            return e.getMessage();
        }
    }

    @Test
    void valuesThatItCannotSeeWhollyAreCounted() {
        assertEquals(0, digests.of(new Values(1, order(new Point(1, 2)))).opaque());
        assertEquals(2, digests.of(new Values(new Opaque(1), "seen", List.of(1, order(new Opaque(2)), new Opaque(3)))).opaque());
    }

    @Test
    void aCycleHasADigest() {
        List<Object> cycle = new ArrayList<>();
        cycle.add(order(cycle));
        assertNotEquals(digests.of(new Values(order(null))), digests.of(cycle));
    }

    @Test
    void keysAndValuesReadAsOnOurRuntime() {
        assertEquals("\"user\",42", Texts.key(List.of("user", 42), digests));
        assertEquals("[1,null,\"NaN\",\"Af8=\",{\"a\":[true]},\"DAYS\"]",
                Texts.json(new Values(1, null, Double.NaN, new byte[] {1, -1}, Map.of("a", List.of(true)), TimeUnit.DAYS)));
    }
}
