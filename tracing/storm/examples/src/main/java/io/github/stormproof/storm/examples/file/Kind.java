package io.github.stormproof.storm.examples.file;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What a component can be: a value of "use", or a child process. */
public enum Kind {
    SEQUENCE(true, List.of("modVal", "val"), "count", "modulo"),
    LINES(true, List.of("line"), "path", "repeat"),
    KAFKA(true, List.of("key", "value"), "brokers", "topic", "group", "until", "guarantee", "first_poll"),
    RELAY(false, null, "copies"),
    BATCH(false, null, "size", "wait"),
    SPLIT(false, List.of("word"), "field"),
    COUNT(false, List.of("word", "count"), "field", "state"),
    LOG(false, List.of(), "multiply"),
    DISCARD(false, List.of()),
    ACK_TWICE(false, List.of()),
    EMIT_AFTER_ACK(false, null),
    OPAQUE_RELAY(false, null),
    BASIC_RELAY(false, null),
    WINDOW(false, null, "size", "last"),
    COMMAND(false, List.of());

    private final boolean spout;
    /** Null if it passes its input's values on. */
    final List<String> fields;
    private final List<String> ownOptions;

    Kind(boolean spout, List<String> fields, String... ownOptions) {
        this.spout = spout;
        this.fields = fields;
        this.ownOptions = List.of(ownOptions);
    }

    static Kind of(Setting component, boolean spout) {
        Setting use = component.at("use");
        if (use.given() == component.at("command").given()) {
            throw component.mistake("needs either \"use\" or \"command\"");
        }
        if (!use.given()) {
            return COMMAND;
        }
        List<Kind> kinds = Stream.of(values()).filter(kind -> kind.spout == spout && kind != COMMAND).toList();
        return kinds.stream().filter(kind -> kind.word().equals(use.word(""))).findAny().orElseThrow(
                () -> use.unknown(spout ? "spout" : "bolt", use.text(), kinds.stream().map(Kind::word).toList()));
    }

    boolean emits() {
        return fields == null || !fields.isEmpty();
    }

    List<String> options() {
        List<String> options = new ArrayList<>(ownOptions);
        if (emits()) {
            options.add("stream");
        }
        if (spout && this != KAFKA) {
            options.addAll(List.of("rate", "tracked"));
        } else if (!spout && this != BASIC_RELAY && this != WINDOW) {
            options.addAll(List.of("delay", "fail_every", "ignore_every", "panic_every"));
        }
        return options;
    }

    private String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
