package io.github.stormproof.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.testing.TestWordSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tells, in order, what the journal writes, what leaves the worker, and what the spout hears. */
class WriteAheadTest {
    private static final int TASK = 1;

    private final List<String> story = new ArrayList<>();
    private final List<Object> roots = new ArrayList<>();
    private final HollowStorm storm = new HollowStorm(() -> story.add("send"));
    private final RecordedSpout spout = new RecordedSpout(ComponentObject.serialized_java(new byte[0]));
    private Consumer<Object> onEmit = roots::add;
    private Cluster cluster;
    private Worker worker;
    private TopologyContext context;
    private SpoutOutputCollector output;

    private final class Narrator extends TestWordSpout {
        @Override
        public void open(Map<String, Object> conf, TopologyContext opened, SpoutOutputCollector collector) {
            output = collector;
        }

        @Override
        public void nextTuple() {
            story.add("next");
        }

        @Override
        public void ack(Object id) {
            story.add("ack " + id);
        }

        @Override
        public void fail(Object id) {
            story.add("fail " + id);
        }

        @Override
        public void deactivate() {
            story.add("deactivate");
        }

        @Override
        public void close() {
            story.add("close");
        }
    }

    private final class Writes extends ByteArrayOutputStream {
        @Override
        public void write(byte[] bytes, int from, int length) {
            reset();
            super.write(bytes, from, length);
            story.add(Decoded.all(toByteArray()).stream().map(span -> (String) span.get("op")).collect(Collectors.joining(" ", "write ", "")));
        }
    }

    /** The worker never joins, so no timer flushes its journal. */
    @BeforeEach
    void start(@TempDir Path folder) throws Exception {
        cluster = new Cluster(folder.resolve("zookeeper"), false);
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("words", new TestWordSpout());
        Map<String, Object> resources = new HashMap<>();
        context = new TopologyContext(builder.createTopology(), cluster.conf, Map.of(TASK, "words"), Map.of("words", List.of(TASK)),
                Map.of(), Map.of(), Cluster.RUN, null, null, TASK, 6700, List.of(TASK), Map.of(), resources, new HashMap<>(), Map.of(), null, null);
        worker = new Worker(new Settings(folder.toString(), false, false, Map.of(), Set.of()), new Plan(Map.of()), context);
        resources.put(Worker.RESOURCE, worker);
        Privates.set(Worker.class, "journal", worker, new Journal(new Writes(), Cluster.RUN, worker.process, Assertions::fail));
        Privates.set(RecordedSpout.class, "spout", spout, new Narrator());
    }

    @AfterEach
    void stop() {
        worker.stop();
        cluster.close();
    }

    private void openAndEmit(String... ids) {
        spout.open(cluster.conf, context, storm.collector(context, onEmit));
        for (String id : ids) {
            output.emit(List.of("word"), id);
        }
    }

    private String told() {
        String all = String.join(", ", story);
        story.clear();
        return all;
    }

    @Test
    void oneWriteComesBeforeEachBatchThatLeaves() throws InterruptedException {
        openAndEmit("a", "b");
        storm.send();
        storm.send();
        output.emit(List.of("word"), "c");
        storm.send();
        assertEquals("write emit emit, send, write emit, send", told());
    }

    @Test
    void whatStormWasAboutToSendIsStillSent() throws InterruptedException {
        storm.queueRemote();
        openAndEmit();
        storm.send();
        assertEquals("send", told());
    }

    @Test
    void acksShareAWriteAndAreHeardThoughStormNeverCallsTheSpoutAgain() {
        openAndEmit("a", "b", "c");
        spout.ack(roots.get(1));
        spout.ack(roots.get(0));
        storm.workOffQueue();
        assertEquals("write emit emit emit settle settle, ack b, ack a", told());
        spout.ack(roots.get(2));
        storm.workOffQueue();
        assertEquals("write settle, ack c", told());
    }

    @ParameterizedTest
    @CsvSource({"next, next", "deactivate, deactivate", "close, 'close, write settle'", "fail, 'write error, fail b'"})
    void anAckIsHeardOnceAndBeforeAnyOtherCall(String call, String then) {
        openAndEmit("a", "b");
        spout.ack(roots.get(0));
        Map.<String, Runnable>of("next", spout::nextTuple, "deactivate", spout::deactivate, "close", spout::close,
                "fail", () -> spout.fail(roots.get(1))).get(call).run();
        assertEquals("write emit emit settle, ack a, " + then, told());
        storm.workOffQueue();
        assertEquals("", told());
    }

    @Test
    void anAckIsHeardAtOnceIfTheQueueIsFull() {
        openAndEmit("a");
        IntStream.range(0, 4).forEach(storm.queue::tryPublishDirect);
        spout.ack(roots.get(0));
        assertEquals("write emit settle, ack a", told());
    }

    @Test
    void withoutAckersAnAckIsHeardWithinItsEmit() {
        onEmit = spout::ack;
        openAndEmit("a");
        assertEquals("write emit settle, ack a", told());
    }

    @Test
    void aCollectorThatIsNotStormsIsRefused() {
        SpoutOutputCollector foreign = new SpoutOutputCollector(storm.collector(context, onEmit));
        String said = assertThrows(IllegalStateException.class, () -> spout.open(cluster.conf, context, foreign)).getMessage();
        assertTrue(said.contains("not Storm's own collector"), said);
    }
}
