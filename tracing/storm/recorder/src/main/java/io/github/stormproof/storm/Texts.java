package io.github.stormproof.storm;

import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.storm.shade.net.minidev.json.JSONStyle;
import org.apache.storm.shade.net.minidev.json.JSONValue;

/** Writes keys, errors and values as attributes. */
final class Texts {
    private static final int LONGEST = 128;
    private static final int DEEPEST = 64;

    private Texts() {}

    /** Returns a text that is equal exactly when the values are. As in Java, 1 and 1L differ. */
    static String key(List<Object> values, Digests digests) {
        StringJoiner parts = new StringJoiner(",");
        for (Object value : values) {
            if (value instanceof String text) {
                parts.add(quote(text));
            } else if (value instanceof Long) {
                parts.add(value + "L");
            } else if (value == null || value instanceof Integer || value instanceof Double || value instanceof Boolean) {
                parts.add(String.valueOf(value));
            } else {
                parts.add("#" + HexFormat.of().toHexDigits(digests.ofKey(value)));
            }
        }
        return shortened(parts.toString(), digests);
    }

    /** Cuts a long text, and keeps it apart from others by its hash. */
    static String shortened(String text, Digests digests) {
        return text.length() <= LONGEST ? text
                : text.substring(0, LONGEST) + "…#" + HexFormat.of().toHexDigits(digests.ofKey(text));
    }

    /** Escapes half a surrogate pair too, which UTF-8 would turn into a question mark. */
    static String quote(String text) {
        StringBuilder quoted = new StringBuilder(text.length() + 2).append('"');
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            int c = text.codePointAt(i);
            if (c == '"' || c == '\\') {
                quoted.append('\\').append((char) c);
            } else if (c < ' ' || c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE) {
                quoted.append("\\u").append(HexFormat.of().toHexDigits((char) c));
            } else {
                quoted.appendCodePoint(c);
            }
        }
        return quoted.append('"').toString();
    }

    /** Returns an exception's type and message, and those of its causes that it does not repeat already. */
    static String error(Throwable error) {
        StringBuilder text = new StringBuilder(ChildWords.leaveOut(String.valueOf(error)));
        Stream.iterate(error, Objects::nonNull, Throwable::getCause).limit(DEEPEST).map(Throwable::toString).map(ChildWords::leaveOut)
                .filter(cause -> text.indexOf(cause) < 0).forEach(cause -> text.append("; caused by ").append(cause));
        return text.toString();
    }

    /** Returns a JSON array. What JSON has no form for becomes a string. */
    static String json(List<Object> values) {
        return JSONValue.toJSONString(plain(values, 0), JSONStyle.NO_COMPRESS);
    }

    private static Object plain(Object value, int depth) {
        if (depth > DEEPEST) {
            return "…";
        }
        if (value instanceof Collection<?> items) {
            List<Object> list = new ArrayList<>();
            items.forEach(item -> list.add(plain(item, depth + 1)));
            return list;
        }
        if (value instanceof Map<?, ?> entries) {
            Map<String, Object> map = new TreeMap<>();
            entries.forEach((key, item) -> map.put(String.valueOf(key), plain(item, depth + 1)));
            return map;
        }
        if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        boolean number = value instanceof Number n && n.getClass().getName().startsWith("java.") && Double.isFinite(n.doubleValue());
        return value == null || number || value instanceof Boolean ? value : value.toString();
    }
}
