package io.github.stormproof.storm;

import java.io.File;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Names a spout task's message ids by their content, so that a name means the same in every worker. An id's own
 * toString would not do: it may print two ids alike, or one id differently in each JVM.
 */
final class MessageIds {
    private static final Logger LOG = LoggerFactory.getLogger(MessageIds.class);
    /** Ends a walk into a cycle, or into half the heap. */
    private static final int MOST_PARTS = 256;
    /** The fields of a class that defines equals, if all of them can be read. */
    private static final ClassValue<Optional<List<Field>>> CONTENT = new ClassValue<>() {
        @Override
        protected Optional<List<Field>> computeValue(Class<?> type) {
            List<Field> fields = Stream.<Class<?>>iterate(type, each -> each != null, Class::getSuperclass)
                    .flatMap(each -> Stream.of(each.getDeclaredFields()))
                    .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.getName().startsWith("this$"))
                    .sorted(Comparator.comparing(Field::getName)).toList();
            boolean hasEquals = Stream.of(type.getMethods()).anyMatch(method -> "equals".equals(method.getName())
                    && List.of(method.getParameterTypes()).equals(List.of(Object.class)) && method.getDeclaringClass() != Object.class);
            return hasEquals && fields.stream().allMatch(Field::trySetAccessible) ? Optional.of(fields) : Optional.empty();
        }
    };

    private static final class NoContent extends Exception {
        NoContent() {
            super(null, null, false, false);
        }
    }

    private final String scope;
    private final Digests digests;
    private long unnamed;
    private int parts;

    /** The scope is a text that no other task or process has. */
    MessageIds(String scope, Digests digests) {
        this.scope = scope;
        this.digests = digests;
    }

    /** An id whose content does not identify it gets a name that is given only once. */
    String name(Object id) {
        if (id instanceof String text) {
            return text.isEmpty() ? "\"\"" : text;
        }
        if (id instanceof Long || id instanceof Integer) {
            return id.toString();
        }
        try {
            parts = 0;
            return Texts.shortened(content(id), digests);
        } catch (NoContent e) {
            if (unnamed == 0) {
                LOG.warn("stormproof cannot name ids of {} by their content, so it cannot follow them into another worker",
                        id.getClass().getName());
            }
            return id.getClass().getSimpleName() + "#" + scope + "-" + ++unnamed;
        }
    }

    private String content(Object value) throws NoContent {
        if (++parts > MOST_PARTS) {
            throw new NoContent();
        }
        if (value instanceof String text) {
            return Texts.quote(text);
        } else if (value == null || value instanceof Long || value instanceof Integer || value instanceof Double) {
            return String.valueOf(value);
        } else if (value instanceof Path || value instanceof File || value instanceof URI) {
            return Texts.quote(value.toString());
        } else if (value instanceof byte[] bytes) {
            return "0x" + HexFormat.of().formatHex(bytes);
        }
        String printed = Digests.printed(value);
        return printed == null ? composite(value) : printed;
    }

    private String composite(Object value) throws NoContent {
        List<String> items = new ArrayList<>();
        if (value instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                items.add(content(entry.getKey()) + "=" + content(entry.getValue()));
            }
            return items.stream().sorted().toList().toString();
        } else if (value instanceof List<?> || value instanceof Set<?>) {
            for (Object item : (Collection<?>) value) {
                items.add(content(item));
            }
            return (value instanceof Set<?> ? items.stream().sorted().toList() : items).toString();
        } else if (value.getClass().isArray()) {
            for (int i = 0; i < Array.getLength(value); i++) {
                items.add(content(Array.get(value, i)));
            }
            return items.toString();
        }
        List<Field> fields = CONTENT.get(value.getClass()).orElseThrow(NoContent::new);
        value.hashCode(); // NOPMD: a field that caches it is then always filled
        for (Field field : fields) {
            items.add(field.getName() + "=" + content(Digests.read(field, value)));
        }
        return value.getClass().getSimpleName() + items;
    }
}
