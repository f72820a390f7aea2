package io.github.stormproof.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.storm.utils.Utils;
import org.junit.jupiter.api.Test;

class MessageIdsTest {
    /** Its text is Object's, so (0, 31) and (1, 0) print alike. */
    static final class Offset {
        private final int partition;
        private final int position;
        final int fails;
        private int hash;

        Offset(int partition, int position, int fails) {
            this.partition = partition;
            this.position = position;
            this.fails = fails;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Offset that && partition == that.partition && position == that.position;
        }

        @Override
        public int hashCode() {
            if (hash == 0) {
                hash = Objects.hash(partition, position);
            }
            return hash;
        }
    }

    record Terse(Object hidden) {
        @Override
        public String toString() {
            return "an id";
        }
    }

    /** Only its identity tells it from another. */
    static final class Token {
        int attempts;
    }

    private final Digests digests = new Digests(Utils.readDefaultConfig());
    private final MessageIds here = new MessageIds("here", digests);
    private final MessageIds there = new MessageIds("there", digests);

    private static List<Object> withContent() {
        return List.of(1, 2L, "a", "", new UUID(1, 2), TimeUnit.DAYS, Path.of("a"), new byte[] {1}, new long[] {1}, List.of("1"),
                List.of("a, b"), List.of("a", "b"), Map.of("a", 1), new Offset(0, 31, 0), new Offset(1, 0, 0), new Terse(1), new Terse(2),
                new Terse(new Offset(0, 31, 0)), new Terse(new Offset(1, 0, 0)), new Terse("x".repeat(200)), new Terse("x".repeat(201)));
    }

    @Test
    void idsWithContentDifferFromEachOtherAndAreTheSameEverywhere() {
        List<String> names = withContent().stream().map(here::name).toList();
        assertEquals(names, names.stream().distinct().toList());
        List<Object> hashed = withContent();
        hashed.forEach(Object::hashCode);
        assertEquals(names, hashed.stream().map(there::name).toList());
        assertEquals(here.name(new LinkedHashSet<>(List.of(1, 2))), there.name(new LinkedHashSet<>(List.of(2, 1))));
    }

    @Test
    void plainIdsReadAsTheyAre() {
        assertEquals(List.of("7", "order 7", "Terse[hidden=7]"), Stream.of(7L, "order 7", new Terse(7)).map(here::name).toList());
    }

    @Test
    void idsWithoutContentMatchNothing() {
        List<Object> cycle = new ArrayList<>();
        cycle.add(cycle);
        for (Object id : List.of(new Object(), new Token(), new Terse(new Token()), new StringBuilder("a"), cycle)) {
            assertNotEquals(here.name(id), there.name(id));
            assertNotEquals(here.name(id), here.name(id));
        }
    }
}
