package io.github.stormproof.storm.examples.file;

import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** A value in a YAML file that knows its place, so that it can say where it is wrong. It may be absent. */
public final class Setting {
    private final Path file;
    private final String place;
    private final String key;
    private final Object value;
    /** Its node, or the nearest one that encloses it. */
    private final Node node;

    private Setting(Path file, String place, String key, Object value, Node node) {
        this.file = file;
        this.place = place;
        this.key = key;
        this.value = value;
        this.node = node;
    }

    public static Setting read(Path file) {
        StringWriter text = new StringWriter();
        try (Reader reader = new UnicodeReader(Files.newInputStream(file))) {
            reader.transferTo(text);
            Node root = yaml().compose(new StringReader(text.toString()));
            return new Setting(file, "", "", yaml().load(text.toString()), root);
        } catch (NoSuchFileException e) {
            throw new Mistake(file + ": no such file");
        } catch (MarkedYAMLException e) {
            throw new Mistake(file + ":" + (e.getProblemMark().getLine() + 1) + ": " + e.getProblem());
        } catch (IOException | YAMLException e) {
            throw new Mistake(file + ": cannot read it: " + e.getMessage());
        }
    }

    /** A parser that makes only plain values. */
    public static Yaml yaml() {
        LoaderOptions options = new LoaderOptions();
        options.setAllowDuplicateKeys(false);
        return new Yaml(new SafeConstructor(options));
    }

    public String key() {
        return key;
    }

    public Object value() {
        return value;
    }

    public boolean given() {
        return value != null;
    }

    public Mistake mistake(String cause) {
        String line = node == null ? "" : ":" + (node.getStartMark().getLine() + 1);
        return new Mistake(file + line + ": " + (place.isEmpty() ? "" : place + ": ") + cause);
    }

    public Setting at(String name) {
        Node found = node;
        if (node instanceof MappingNode mapping) {
            for (NodeTuple entry : mapping.getValue()) {
                if (entry.getKeyNode() instanceof ScalarNode scalar && scalar.getValue().equals(name)) {
                    found = entry.getValueNode();
                }
            }
        }
        return child(name, map().get(name), found);
    }

    public Map<String, Object> map() {
        Map<String, Object> map = new LinkedHashMap<>();
        if (value instanceof Map<?, ?> entries) {
            entries.forEach((name, entry) -> map.put(String.valueOf(name), entry));
        } else if (given()) {
            throw mistake("must be a map");
        }
        return map;
    }

    public List<Setting> entries() {
        return map().keySet().stream().map(this::at).toList();
    }

    /** Refuses every key but these. */
    public void allow(List<String> keys) {
        for (Setting entry : entries()) {
            if (!keys.contains(entry.key)) {
                throw entry.unknown("key", entry.key, keys);
            }
        }
    }

    public Mistake unknown(String kind, String name, Iterable<String> known) {
        String choices = String.join(", ", known);
        return mistake("unknown " + kind + " \"" + name + "\"" + (choices.isEmpty() ? "" : "; choose from " + choices));
    }

    /** A list of one item needs no brackets. */
    public List<Setting> items() {
        if (!(value instanceof List<?> list)) {
            return given() ? List.of(this) : List.of();
        }
        return IntStream.range(0, list.size())
                .mapToObj(i -> child(String.valueOf(i), list.get(i),
                        node instanceof SequenceNode sequence ? sequence.getValue().get(i) : node))
                .toList();
    }

    public List<String> texts() {
        return items().stream().map(Setting::text).toList();
    }

    public String text() {
        if (!given() || value instanceof Map || value instanceof List) {
            throw mistake(given() ? "must be text" : "is missing");
        }
        return value.toString();
    }

    public String text(String usual) {
        return given() ? text() : usual;
    }

    /** A name from a fixed set, which may be in any case. */
    public String word(String usual) {
        return text(usual).toLowerCase(Locale.ROOT);
    }

    public int count(int usual, int least) {
        if (!given()) {
            return usual;
        }
        if (value instanceof Integer count && count >= least) {
            return count;
        }
        throw mistake("must be a whole number from " + least + " to " + Integer.MAX_VALUE);
    }

    public Number number(Number usual) {
        if (given() && !(value instanceof Number)) {
            throw mistake("must be a number");
        }
        return given() ? (Number) value : usual;
    }

    public boolean flag(boolean usual) {
        if (given() && !(value instanceof Boolean)) {
            throw mistake("must be true or false");
        }
        return given() ? (Boolean) value : usual;
    }

    public Duration duration(Duration usual) {
        try {
            return given() ? Durations.parse(text()) : usual;
        } catch (IllegalArgumentException e) {
            throw mistake(e.getMessage());
        }
    }

    private Setting child(String name, Object childValue, Node childNode) {
        return new Setting(file, place.isEmpty() ? name : place + "." + name, name, childValue, childNode);
    }
}
