package io.github.stormproof.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.generated.JavaObject;
import org.apache.storm.generated.StateSpoutSpec;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.grouping.PartialKeyGrouping;
import org.apache.storm.testing.TestWordCounter;
import org.apache.storm.testing.TestWordSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.trident.TridentTopology;
import org.apache.storm.trident.testing.FixedBatchSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.utils.Utils;
import org.junit.jupiter.api.Test;

class RecordingTest {
    private final Recording recording = Recording.to(Path.of("unused"));
    private final StormTopology topology = words();

    private static StormTopology words() {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("words", new TestWordSpout());
        builder.setBolt("count", new TestWordCounter()).fieldsGrouping("words", new Fields("word"));
        return builder.createTopology();
    }

    private void assertRefused(StormTopology refused, String message) {
        String said = assertThrows(IllegalArgumentException.class, () -> recording.wrap(refused)).getMessage();
        assertTrue(said.startsWith("cannot record component ") && said.contains(message), said);
    }

    @Test
    void theGivenTopologyStaysAsItIs() {
        StormTopology before = topology.deepCopy();
        recording.wrap(topology);
        assertEquals(before, topology);
    }

    @Test
    void refusesToWrapTwice() {
        assertRefused(recording.wrap(topology), "\"words\": the topology is already wrapped");
    }

    @Test
    void refusesUniqueIdsOfWhatIsNoSpout() {
        assertEquals("cannot record component \"count\": withUniqueIds or withDurable names it, but the spouts are [words]",
                assertThrows(IllegalArgumentException.class, () -> recording.withUniqueIds("count").withDurable("words")
                        .withValues().withoutReaping().wrap(topology)).getMessage());
    }

    @Test
    void refusesTheRecordersOwnField() {
        topology.get_bolts().get("count").get_common().get_streams().get("default").set_output_fields(List.of(Stamp.FIELD));
        assertRefused(topology, "\"count\": its stream \"default\" has the recorder's own field");
    }

    @Test
    @SuppressWarnings("unchecked") // FixedBatchSpout takes generic varargs
    void refusesTrident() {
        TridentTopology trident = new TridentTopology();
        trident.newStream("batches", new FixedBatchSpout(new Fields("word"), 1));
        assertRefused(trident.build(), "part of a Trident topology");
    }

    @Test
    void refusesAStateSpout() {
        topology.put_to_state_spouts("state", new StateSpoutSpec());
        assertRefused(topology, "\"state\": it is a state spout");
    }

    @Test
    void refusesCodeThatItCannotLoad() {
        topology.get_bolts().get("count").set_bolt_object(ComponentObject.java_object(new JavaObject("no.Such", List.of())));
        assertRefused(topology, "\"count\": its code cannot be loaded: java.lang.ClassNotFoundException: no.Such");
    }

    @Test
    void refusesAGroupingThatItCannotLoad() {
        topology.get_bolts().get("count").get_common()
                .put_to_inputs(new GlobalStreamId("words", "default"), Grouping.custom_serialized(Utils.javaSerialize("text")));
        assertRefused(topology, "\"count\": its grouping from \"words\" cannot be loaded");
    }

    @Test
    void onlyStormsOwnChoiceOfTwoTasksIsPartialKey() {
        assertEquals(List.of("word"), Originals.partialKey(new PartialKeyGrouping(new Fields("word"))));
        assertEquals(List.of(), Originals.partialKey(new PartialKeyGrouping()));
        assertEquals(List.of(), Originals.partialKey(new PartialKeyGrouping(new Fields("word"), (tasks, key) -> new int[] {1, 2, 3})));
    }
}
