package io.github.stormproof.storm.examples.file;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.storm.Config;

/** A topology file whose components and subscriptions fit together. */
public final class TopologyFile {
    private final Path path;
    private final Setting root;
    private final Map<String, Component> components = new LinkedHashMap<>();

    public TopologyFile(Path path) {
        this.path = path;
        root = Setting.read(path);
        root.allow(List.of("name", "workers", "timeout", "max_pending", "max_attempts", "on_error", "quorum",
                "record_values", "expect", "allow", "spouts", "bolts", "storm"));
        root.at("spouts").entries().forEach(spout -> add(Component.read(spout, true)));
        if (components.isEmpty()) {
            throw root.mistake("a topology needs at least one spout");
        }
        root.at("bolts").entries().forEach(bolt -> add(Component.read(bolt, false)));
        components().forEach(this::checkInputs);
        components().forEach(this::checkOutputWidth);
    }

    public Setting root() {
        return root;
    }

    /** The file's name for the topology, less the characters that Storm forbids. */
    public String name() {
        String stem = path.getFileName().toString().replaceFirst("\\.[^.]*$", "");
        return root.at("name").text(stem).replaceAll("[/.:\\\\\\s]", "-");
    }

    public Path folder() {
        return path.toAbsolutePath().getParent();
    }

    public int maxAttempts() {
        return root.at("max_attempts").count(10, 0);
    }

    public List<Component> components() {
        return List.copyOf(components.values());
    }

    public Map<String, List<String>> streams(Component component) {
        return streams(component, new HashSet<>());
    }

    public List<String> fields(Input input) {
        return streams(source(input)).get(input.stream());
    }

    public boolean isDirect(String component, String stream) {
        return components.values().stream().flatMap(bolt -> bolt.inputs().stream()).anyMatch(input ->
                input.from().equals(component) && input.stream().equals(stream) && input.grouping() == Input.Grouping.DIRECT);
    }

    /** The Storm settings that the file stands for. */
    public Map<String, Object> stormSettings() {
        Map<String, Object> settings = new HashMap<>();
        settings.put(Config.TOPOLOGY_WORKERS, root.at("workers").count(2, 1));
        Duration timeout = root.at("timeout").duration(Duration.ofSeconds(30));
        if (timeout.isZero()) {
            settings.put(Config.TOPOLOGY_ENABLE_MESSAGE_TIMEOUTS, false);
        } else {
            settings.put(Config.TOPOLOGY_MESSAGE_TIMEOUT_SECS, Durations.wholeSeconds(timeout));
        }
        int maxPending = root.at("max_pending").count(1000, 0);
        if (maxPending > 0) {
            settings.put(Config.TOPOLOGY_MAX_SPOUT_PENDING, maxPending);
        }
        settings.putAll(root.at("storm").map());
        return settings;
    }

    private void add(Component component) {
        if (component.name().startsWith("__")) {
            throw component.setting().mistake("Storm keeps names that start with __ for itself");
        }
        if (components.put(component.name(), component) != null) {
            throw component.setting().mistake("a spout has this name too");
        }
    }

    private Component source(Input input) {
        Component source = components.get(input.from());
        if (source == null) {
            throw input.setting().at("from").unknown("component", input.from(), components.keySet());
        }
        return source;
    }

    /** A bolt that passes values on takes its fields from upstream, where there may be a cycle. */
    private Map<String, List<String>> streams(Component component, Set<String> visited) {
        Map<String, List<String>> streams = component.declaredStreams();
        if (!component.kind().emits() || component.namesItsValues()) {
            return streams;
        }
        streams.remove(component.outputStream());
        if (!visited.add(component.name())) {
            return streams;
        }
        List<String> fields = component.kind().fields;
        for (int i = 0; fields == null && i < component.inputs().size(); i++) {
            Input input = component.inputs().get(i);
            fields = streams(source(input), visited).get(input.stream());
        }
        if (fields != null) {
            streams.put(component.outputStream(), fields);
        }
        return streams;
    }

    private void checkInputs(Component bolt) {
        Set<List<String>> subscribed = new HashSet<>();
        for (Input input : bolt.inputs()) {
            List<String> fields = fields(input);
            if (fields == null) {
                throw input.setting().at("stream").unknown("stream", input.stream(), streams(source(input)).keySet());
            }
            if (!subscribed.add(List.of(input.from(), input.stream()))) {
                throw input.setting().mistake("the bolt subscribes to this stream twice");
            }
            if (input.grouping() != Input.Grouping.DIRECT && isDirect(input.from(), input.stream())) {
                throw input.setting().mistake("in Storm, a stream with a direct subscriber can have no other kind");
            }
            for (Setting field : input.setting().at("fields").items()) {
                if (!fields.contains(field.text())) {
                    throw field.unknown("field", field.text(), fields);
                }
            }
        }
    }

    private void checkOutputWidth(Component component) {
        if (!component.kind().emits()) {
            return;
        }
        int declared = streams(component).get(component.outputStream()).size();
        List<String> own = component.kind().fields;
        for (List<String> emitted : own == null ? component.inputs().stream().map(this::fields).toList() : List.of(own)) {
            if (emitted.size() != declared) {
                throw component.setting().mistake("emits " + emitted.size() + " values, but declares " + declared);
            }
        }
    }
}
