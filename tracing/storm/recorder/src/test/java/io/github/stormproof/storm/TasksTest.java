package io.github.stormproof.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.hooks.info.EmitInfo;
import org.apache.storm.spout.ISpoutOutputCollector;
import org.apache.storm.spout.ShellSpout;
import org.apache.storm.task.IOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.testing.TestWordCounter;
import org.apache.storm.testing.TestWordSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.MessageId;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.TupleImpl;
import org.apache.storm.utils.Utils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Drives a spout's and a bolt's recording as Storm's collectors do. Whole runs on Storm are in test/storm. */
@SuppressWarnings("PMD.TooManyStaticImports") // they are JUnit's assertions
class TasksTest {
    private static final int BOLT = 1;
    private static final int REMOTE_BOLT = 2;
    private static final int SPOUT = 3;

    /** A call that reached Storm, and what the journal's file held at that moment. */
    private record Call(String method, List<Object> args, List<Object> written) {}

    @TempDir
    private Path folder;
    private final Map<String, Object> resources = new HashMap<>();
    private final List<Call> calls = new ArrayList<>();
    private List<Integer> targets = List.of(BOLT);
    private Worker worker;
    private SpoutTask spout;
    private BoltTask bolt;

    @BeforeEach
    void start() {
        worker = worker(folder);
        resources.put(Worker.RESOURCE, worker);
        TopologyContext spoutContext = context(SPOUT);
        spout = new SpoutTask(spoutContext, storm(ISpoutOutputCollector.class, spoutContext));
        spout.attach();
        TopologyContext boltContext = context(BOLT);
        bolt = new BoltTask(boltContext, storm(IOutputCollector.class, boltContext));
        bolt.attach();
    }

    @AfterEach
    void stop() {
        worker.stop();
    }

    private Worker worker(Path traces) {
        Plan.Input input = new Plan.Input("words", "default", "fields", List.of("word"));
        Plan plan = new Plan(Map.of("count", new Plan.Component("bolt", Map.of(), List.of(input))));
        return new Worker(new Settings(traces.toString(), false, true), plan, context(SPOUT));
    }

    private TopologyContext context(int task) {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("words", new TestWordSpout());
        builder.setBolt("count", new TestWordCounter()).fieldsGrouping("words", new Fields("word"));
        StormTopology topology = Recording.to(folder).wrap(builder.createTopology());
        Map<String, Object> conf = new HashMap<>(Utils.readDefaultConfig());
        conf.remove(Config.STORM_ZOOKEEPER_SERVERS); // so there is nobody to ask how the run ended
        return new TopologyContext(topology, conf, Map.of(BOLT, "count", REMOTE_BOLT, "count", SPOUT, "words"),
                Map.of("count", List.of(BOLT, REMOTE_BOLT), "words", List.of(SPOUT)),
                Map.of("words", Map.of("default", new Fields("word", Stamp.FIELD)),
                        "count", Map.of("default", new Fields("word", "count", Stamp.FIELD))),
                Map.of(), "run", null, null, task, 6700,
                List.of(BOLT, SPOUT), Map.of(), resources, Map.of(), Map.of(), null, null);
    }

    @SuppressWarnings("unchecked")
    private <T> T storm(Class<T> collector, TopologyContext context) {
        return collector.cast(Proxy.newProxyInstance(Thread.currentThread().getContextClassLoader(), new Class<?>[] {collector},
                (proxy, method, args) -> {
                    if ("emit".equals(method.getName())) {
                        Object values = args[collector == IOutputCollector.class ? 2 : 1];
                        new EmitInfo((List<Object>) values, "default", context.getThisTaskId(), targets).applyOn(context);
                    }
                    calls.add(new Call(method.getName(), Arrays.asList(args), written("op")));
                    return targets;
                }));
    }

    private List<Decoded> written() {
        try {
            return Decoded.all(Files.readAllBytes(folder.resolve(HexFormat.of().toHexDigits(worker.tag) + Journal.SUFFIX)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<Object> written(String attribute) {
        synchronized (worker.journal) {
            return written().stream().map(span -> span.get(attribute)).filter(value -> value != null).toList();
        }
    }

    private Call last() {
        return calls.get(calls.size() - 1);
    }

    /** Has the spout emit a root, and returns what Storm would deliver. */
    @SuppressWarnings("unchecked")
    private Tuple root(Object word) {
        spout.emit("default", List.of(word), "id of " + word);
        return new TupleImpl(context(SPOUT), (List<Object>) last().args.get(1), "words", SPOUT, "default", MessageId.makeRootId(1, 2));
    }

    @Test
    void usersSeeNoStamp() {
        Tuple input = bolt.receive(root("a"));
        assertEquals(List.of("a"), input.getValues());
        assertEquals(List.of("word"), input.getFields().toList());
        assertEquals(MessageId.makeRootId(1, 2), input.getMessageId());
        assertFalse(bolt.context.toJSONString().contains(Stamp.FIELD));
        assertEquals(List.of("word"), bolt.context.getComponentCommon("words").get_streams().get("default").get_output_fields());
    }

    @Test
    void spansAreWrittenBeforeTheirEffectsLeave() {
        targets = List.of(BOLT, REMOTE_BOLT);
        Tuple delivered = root("a");
        assertEquals(List.of("start", "assign", "emit"), last().written);
        Object number = last().args.get(2);
        bolt.ack(bolt.receive(delivered));
        assertEquals(List.of("start", "assign", "emit", "transfer", "ack"), last().written);
        assertSame(delivered, last().args.get(0));
        assertEquals("id of a", spout.settle(number, Outcome.ACKED));
        assertEquals(List.of("acked"), written("outcome"));
    }

    @Test
    void anchorsAreDistinctAndTicksAreNone() {
        Tuple first = bolt.receive(root("a"));
        Tuple second = bolt.receive(root("b"));
        Tuple tick = bolt.receive(new TupleImpl(context(BOLT), List.of(1), "__system", -1, "__tick"));
        bolt.emit("default", List.of(first, tick, second, first), List.of("c"));
        bolt.ack(tick);
        worker.journal.flush();
        assertEquals(List.of("start", "assign", "emit", "transfer", "emit", "transfer", "emit"), written("op"));
        assertEquals(List.of(2L), written("anchors"));
    }

    @Test
    void aFailOfUnknownCauseLeavesAGapAndStillReachesTheSpout() {
        root("a");
        assertEquals("id of a", spout.settle(last().args.get(2), Outcome.ofFailInProgress()));
        assertEquals(List.of("start", "assign", "emit", "error"), written("op"));
        assertEquals(List.of(1L, 2L, 3L, 5L), written("seq"));
    }

    @Test
    void aRepeatedTargetLeavesAGapAndNoDuplicate() {
        targets = List.of(BOLT, BOLT);
        Tuple delivered = root("a");
        bolt.ack(bolt.receive(delivered));
        bolt.ack(bolt.receive(delivered));
        assertEquals("ack", last().method);
        assertEquals(List.of("start", "assign", "error", "error"), written("op"));
        assertEquals(List.of(1L, 2L, 4L, 6L), written("seq"));
    }

    @Test
    void aKeyThatCannotBeComparedLeavesAGap() {
        bolt.receive(root(new Object()));
        worker.journal.flush();
        assertEquals(List.of("start", "assign", "emit", "error", "transfer"), written("op"));
        assertEquals(List.of(1L, 2L, 3L, 5L, 6L), written("seq"));
    }

    @Test
    void aReplayKeepsItsMessageHoweverItsIdPrints() {
        spout.emit("default", List.of("a"), new java.sql.Date(0));
        spout.settle(last().args.get(2), Outcome.FAILED);
        spout.emit("default", List.of("a"), new Date(0));
        worker.journal.flush();
        assertEquals(List.of(new java.sql.Date(0).toString(), new java.sql.Date(0).toString()), written("message_id"));
    }

    @Test
    void nullsAreStormsToJudge() {
        bolt.emit("default", Arrays.asList((Tuple) null), List.of("a"));
        assertEquals(Arrays.asList((Tuple) null), last().args.get(1));
        bolt.ack(null);
        assertEquals("ack", last().method);
    }

    @Test
    void aChildsDeathIsAnErrorUnlessTheRunWasKilled() {
        bolt.reportError(new IllegalStateException("only a report"));
        RuntimeException death = new RuntimeException("broken pipe");
        death.setStackTrace(new StackTraceElement[] {new StackTraceElement(ShellSpout.class.getName(), "querySubprocess", null, 1)});
        assertThrows(RuntimeException.class, () -> spout.run(() -> {
            throw death;
        }));
        assertEquals(List.of(), written("reason"));
        worker.stop();
        assertEquals(List.of("its child process died: " + death, "left"), written("reason"));
    }

    @Test
    void afterTheStopNothingTakesEffect() {
        Tuple delivered = root("a");
        Tuple held = bolt.receive(delivered);
        Object number = last().args.get(2);
        worker.stop();
        calls.clear();
        bolt.ack(held);
        spout.emit("default", List.of("b"), 2);
        assertNull(bolt.receive(delivered));
        assertNull(spout.settle(number, Outcome.ACKED));
        assertEquals(List.of(), calls);
        assertEquals(List.of("abandoned"), written("outcome"));
        assertEquals(List.of("left"), written("reason"));
    }

    @Test
    void aHeldCopyIsWorkInFlightUntilItIsAnswered() {
        Tuple held = bolt.receive(root("a"));
        assertTrue(bolt.giveUpWork());
        bolt.fail(held);
        assertFalse(bolt.giveUpWork());
    }

    @Test
    void anExceptionIsRecordedAndGoesOn() {
        assertThrows(ArithmeticException.class, () -> bolt.run(() -> {
            throw new ArithmeticException("by zero");
        }));
        assertEquals(List.of("java.lang.ArithmeticException: by zero"), written("reason"));
    }

    @Test
    void aFolderThatCannotBeMadeStopsTheWorker() throws IOException {
        Path traces = Files.createFile(folder.resolve("file")).resolve("traces");
        String said = assertThrows(UncheckedIOException.class, () -> worker(traces)).getMessage();
        assertTrue(said.startsWith("stormproof cannot record spans in " + traces), said);
    }
}
