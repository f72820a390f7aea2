package io.github.stormproof.storm.examples.file;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopologyFileTest {
    @TempDir
    Path folder;

    private TopologyFile withOneSpoutAnd(String rest) throws IOException {
        return new TopologyFile(Files.writeString(folder.resolve("t.yaml"), "spouts: {s: {use: sequence}}\n" + rest));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            timeout: 5                                       | timeout: "5" is not a duration such as 250ms or 5s
            workers: 0                                       | workers: must be a whole number from 1 to 2147483647
            spouts: {}                                       | found duplicate key spouts
            bolts: [b]                                       | bolts: must be a map
            bolts: {b: {use: log}}                           | bolts.b: a bolt needs "inputs"
            bolts: {b: {inputs: {from: s}}}                  | bolts.b: needs either "use" or "command"
            bolts: {s: {use: log, inputs: {from: s}}}        | bolts.s: a spout has this name too
            bolts: {b: {use: log, inputs: [{from: x}]}}      | bolts.b.inputs.0.from: unknown component "x"; choose from s, b
            bolts: {b: {use: log, inputs: {from: s, stream: x}}}       | bolts.b.inputs.stream: unknown stream "x"; choose from default
            bolts: {b: {use: log, inputs: {from: s, grouping: fields}}} | bolts.b.inputs: the grouping fields needs "fields"
            bolts: {b: {use: relay, fields: [a], inputs: {from: s}}}   | bolts.b: emits 2 values, but declares 1
            bolts: {b: {use: basic-relay, with: {delay: 1s}}}          | bolts.b.with.delay: unknown key "delay"; choose from stream
            bolts: {b: {use: count, with: {state: keyed}}}             | bolts.b.with.state: must be memory, since on Storm count is a plain counter
            """)
    void aMistakeNamesFileLinePlaceAndCause(String rest, String expected) {
        Mistake mistake = assertThrows(Mistake.class, () -> withOneSpoutAnd(rest).stormSettings());
        assertEquals(folder.resolve("t.yaml") + ":2: " + expected, mistake.getMessage());
    }

    @Test
    void aMissingFileIsAMistake() {
        Path absent = folder.resolve("absent.yaml");
        assertEquals(absent + ": no such file", assertThrows(Mistake.class, () -> new TopologyFile(absent)).getMessage());
    }

    @Test
    void relaysInACycleTakeTheirFieldsFromOutsideIt() throws IOException {
        TopologyFile file = withOneSpoutAnd("""
                bolts:
                  a: {use: relay, inputs: [{from: b, stream: back}, {from: s}]}
                  b: {use: relay, streams: {back: }, inputs: {from: a}}
                """);
        assertEquals(Map.of("back", List.of("modVal", "val")), file.streams(file.components().get(2)));
    }

    @Test
    void onlyABoltThatSaysSoIsStateful() throws IOException {
        TopologyFile file = withOneSpoutAnd("""
                bolts:
                  a: {use: count, stateful: true, inputs: {from: s}}
                  b: {use: count, with: {state: memory}, inputs: {from: s}}
                """);
        assertEquals(List.of(false, true, false), file.components().stream().map(Component::isStateful).toList());
    }

    @Test
    void aTimeoutIsRoundedUpAndZeroTurnsItOff() throws IOException {
        assertEquals(61, withOneSpoutAnd("timeout: 1m250ms").stormSettings().get(Config.TOPOLOGY_MESSAGE_TIMEOUT_SECS));
        assertEquals(false, withOneSpoutAnd("timeout: 0").stormSettings().get(Config.TOPOLOGY_ENABLE_MESSAGE_TIMEOUTS));
    }
}
