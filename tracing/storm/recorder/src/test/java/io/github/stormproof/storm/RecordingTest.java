package io.github.stormproof.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.generated.JavaObject;
import org.apache.storm.generated.StateSpoutSpec;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.grouping.PartialKeyGrouping;
import org.apache.storm.state.State;
import org.apache.storm.task.GeneralTopologyContext;
import org.apache.storm.testing.TestWordCounter;
import org.apache.storm.testing.TestWordSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseStatefulBolt;
import org.apache.storm.trident.TridentTopology;
import org.apache.storm.trident.testing.FixedBatchSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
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
    void aBoltIsStatefulByNameOrByItsConfiguration() {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("words", new TestWordSpout());
        builder.setBolt("named", new TestWordCounter());
        builder.setBolt("configured", new TestWordCounter()).addConfiguration(Recording.STATEFUL, true);
        builder.setBolt("denied", new TestWordCounter()).addConfiguration(Recording.STATEFUL, false);
        builder.setBolt("plain", new TestWordCounter());
        StormTopology wrapped = recording.withStateful("named").withDurable("words").withValues().withoutReaping().wrap(builder.createTopology());
        WorkerHook hook = hookOf(wrapped);
        String described = ((Plan) Privates.get(WorkerHook.class, "plan", hook)).describe(
                new GeneralTopologyContext(wrapped, Map.of(), Map.of(), Map.of(), Map.of(), "run"),
                (Settings) Privates.get(WorkerHook.class, "settings", hook));
        assertEquals(List.of("configured", "named"), ((List<?>) Utils.parseJson(described).get("components")).stream()
                .map(component -> (Map<?, ?>) component).filter(component -> Boolean.TRUE.equals(component.get("stateful")))
                .map(component -> component.get("id")).toList());
    }

    private static WorkerHook hookOf(StormTopology wrapped) {
        return Utils.javaDeserialize(Utils.toByteArray(wrapped.get_worker_hooks().get(0)), WorkerHook.class);
    }

    @Test
    void refusesStateInWhatIsNoBolt() {
        for (String id : List.of("words", "typo")) {
            assertEquals("cannot record component \"" + id + "\": withStateful names it, but the bolts are [count]",
                    assertThrows(IllegalArgumentException.class, () -> recording.withStateful(id).wrap(topology)).getMessage());
        }
        topology.get_spouts().get("words").get_common().set_json_conf("{\"stormproof.stateful\": true}");
        assertRefused(topology, "\"words\": it sets stormproof.stateful, but the bolts are [count]");
    }

    @Test
    void refusesAStatefulThatIsNoBoolean() {
        topology.get_bolts().get("count").get_common().set_json_conf("{\"stormproof.stateful\": \"true\"}");
        assertRefused(topology, "\"count\": stormproof.stateful must be the boolean true or false, not \"true\"");
    }

    @Test
    void aWorkerRefusesStatefulForTheWholeTopology() {
        WorkerHook hook = hookOf(recording.wrap(topology));
        String said = assertThrows(IllegalArgumentException.class, () -> hook.start(Map.of(Recording.STATEFUL, true), null)).getMessage();
        assertTrue(said.endsWith("set it on each bolt that keeps state"), said);
    }

    @Test
    void stormsOwnStatefulBoltIsRecordedButCannotBeMarked() {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("words", new TestWordSpout());
        builder.setBolt("count", new Checkpointed()).shuffleGrouping("words");
        StormTopology checkpointed = builder.createTopology();
        assertEquals(Set.of(), ((Settings) Privates.get(WorkerHook.class, "settings", hookOf(recording.wrap(checkpointed)))).stateful());
        String said = assertThrows(IllegalArgumentException.class, () -> recording.withStateful("count").wrap(checkpointed)).getMessage();
        assertTrue(said.contains("in a topology with an IStatefulBolt"), said);
    }

    private static final class Checkpointed extends BaseStatefulBolt<State> {
        @Override
        public void initState(State state) {
            // never runs
        }

        @Override
        public void execute(Tuple input) {
            // never runs
        }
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
