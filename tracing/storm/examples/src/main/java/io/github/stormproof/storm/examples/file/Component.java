package io.github.stormproof.storm.examples.file;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A spout or a bolt in a topology file. */
public record Component(Setting setting, boolean spout, Kind kind, int parallelism, List<Input> inputs) {
    static Component read(Setting component, boolean spout) {
        List<String> keys = new ArrayList<>(List.of("use", "command", "with", "parallelism", "fields", "streams"));
        keys.addAll(spout ? List.of("durable", "unique_ids", "end_when_idle") : List.of("inputs", "tick", "stateful"));
        component.allow(keys);
        Kind kind = Kind.of(component, spout);
        if (kind != Kind.COMMAND) {
            component.at("with").allow(kind.options());
        } else if (component.at("command").texts().isEmpty()) {
            throw component.at("command").mistake("names no program");
        }
        Setting state = component.at("with").at("state");
        if (kind == Kind.COUNT && !"memory".equals(state.word("memory"))) {
            throw state.mistake("must be memory, since on Storm count is a plain counter");
        }
        List<Input> inputs = component.at("inputs").items().stream().map(Input::read).toList();
        if (!spout && inputs.isEmpty()) {
            throw component.mistake("a bolt needs \"inputs\"");
        }
        return new Component(component, spout, kind, component.at("parallelism").count(1, 1), inputs);
    }

    public String name() {
        return setting.key();
    }

    /** Whether it is a spout in which one id is one message. The built-ins number theirs. */
    public boolean hasUniqueIds() {
        return spout && setting.at("unique_ids").flag(false);
    }

    /** The recorder finds that out by itself of a KafkaSpout. */
    public boolean isDurable() {
        return spout && (kind != Kind.COMMAND && kind != Kind.KAFKA || setting.at("durable").flag(false));
    }

    public boolean isStateful() {
        return setting.at("stateful").flag(false);
    }

    public Setting option(String name) {
        return setting.at("with").at(name);
    }

    /** The streams that the file spells out, with their fields. */
    Map<String, List<String>> declaredStreams() {
        Map<String, List<String>> streams = new LinkedHashMap<>();
        if (setting.at("fields").given()) {
            streams.put("default", fieldNames(setting.at("fields")));
        }
        setting.at("streams").entries().forEach(stream -> streams.put(stream.key(), fieldNames(stream)));
        return streams;
    }

    /** The one stream on which a built-in emits. */
    public String outputStream() {
        Set<String> declared = declaredStreams().keySet();
        String stream = option("stream").text(declared.size() == 1 ? declared.iterator().next() : "default");
        if (kind.emits() && !declared.isEmpty() && !declared.contains(stream)) {
            throw option("stream").unknown("stream", stream, declared);
        }
        return stream;
    }

    /** Whether the file gives the fields of the output stream, in place of the built-in's own. */
    boolean namesItsValues() {
        return setting.at("streams").at(outputStream()).given() || "default".equals(outputStream()) && setting.at("fields").given();
    }

    private static List<String> fieldNames(Setting fields) {
        List<String> names = fields.texts();
        if (Set.copyOf(names).size() < names.size()) {
            throw fields.mistake("names a field twice");
        }
        return names;
    }
}
