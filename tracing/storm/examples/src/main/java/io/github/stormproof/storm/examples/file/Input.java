package io.github.stormproof.storm.examples.file;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** One subscription of a bolt. */
public record Input(Setting setting, String from, String stream, Grouping grouping, List<String> key) {
    /** Which of the bolt's tasks get a tuple. */
    public enum Grouping { SHUFFLE, LOCAL_OR_SHUFFLE, FIELDS, PARTIAL_KEY, ALL, GLOBAL, NONE, DIRECT, CUSTOM }

    static Input read(Setting input) {
        input.allow(List.of("from", "stream", "grouping", "fields"));
        List<String> names = Stream.of(Grouping.values()).map(each -> each.name().toLowerCase(Locale.ROOT)).toList();
        String name = input.at("grouping").word("shuffle").replace('-', '_');
        if (!names.contains(name)) {
            throw input.at("grouping").unknown("grouping", name, names);
        }
        Grouping grouping = Grouping.values()[names.indexOf(name)];
        List<String> key = input.at("fields").texts();
        boolean keyed = grouping == Grouping.FIELDS || grouping == Grouping.PARTIAL_KEY;
        if (keyed == key.isEmpty()) {
            throw input.mistake("the grouping " + name + (keyed ? " needs" : " takes no") + " \"fields\"");
        }
        return new Input(input, input.at("from").text(), input.at("stream").text("default"), grouping, key);
    }
}
