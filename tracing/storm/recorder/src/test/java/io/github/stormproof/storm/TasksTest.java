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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

    /** A call that reached Storm, and what the journal would have written had its effect left at once. */
    private record Call(String method, List<Object> args, List<Object> written) {}

    @TempDir
    private Path folder;
    private final Map<String, Object> resources = new HashMap<>();
    private final List<Call> calls = new ArrayList<>();
    private List<Integer> targets = List.of(BOLT);
    private Cluster cluster;
    private Worker worker;
    private SpoutTask spout;
    private BoltTask bolt;

    @BeforeEach
    void start() throws Exception {
        cluster = new Cluster(folder.resolve("zookeeper"), false);
        startWorker();
    }

    private void startWorker() {
        worker = worker(folder);
        worker.join();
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
        cluster.close();
    }

    private Worker worker(Path traces) {
        Plan.Input input = new Plan.Input("words", "default", "fields", List.of("word"));
        Plan plan = new Plan(Map.of("count", new Plan.Component("bolt", Map.of(), List.of(input)),
                "words", new Plan.Component("spout", Map.of(), List.of())));
        return new Worker(new Settings(traces.toString(), false, true, Map.of("words", "unique_ids"), Set.of()), plan, context(SPOUT));
    }

    private TopologyContext context(int task) {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("words", new TestWordSpout());
        builder.setBolt("count", new TestWordCounter()).fieldsGrouping("words", new Fields("word"));
        StormTopology topology = Recording.to(folder).wrap(builder.createTopology());
        return new TopologyContext(topology, cluster.conf, Map.of(BOLT, "count", REMOTE_BOLT, "count", SPOUT, "words"),
                Map.of("count", List.of(BOLT, REMOTE_BOLT), "words", List.of(SPOUT)),
                Map.of("words", Map.of("default", new Fields("word", Stamp.FIELD)),
                        "count", Map.of("default", new Fields("word", "count", Stamp.FIELD))),
                Map.of(), Cluster.RUN, null, null, task, 6700,
                List.of(BOLT, SPOUT), Map.of(), resources, new HashMap<>(), Map.of(), null, null);
    }

    @SuppressWarnings("unchecked")
    private <T> T storm(Class<T> collector, TopologyContext context) {
        return collector.cast(Proxy.newProxyInstance(Thread.currentThread().getContextClassLoader(), new Class<?>[] {collector},
                (proxy, method, args) -> {
                    if ("emit".equals(method.getName())) {
                        Object values = args[collector == IOutputCollector.class ? 2 : 1];
                        new EmitInfo((List<Object>) values, "default", context.getThisTaskId(), targets).applyOn(context);
                    }
                    worker.journal.flush();
                    calls.add(new Call(method.getName(), Arrays.asList(args), written("op")));
                    return targets;
                }));
    }

    private List<Decoded> written() {
        try {
            return Decoded.all(Files.readAllBytes(folder.resolve(worker.process + Journal.SUFFIX)));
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
    void spansAreRecordedBeforeStormHasTheirEffects() {
        targets = List.of(BOLT, REMOTE_BOLT);
        Tuple delivered = root("a");
        assertEquals(List.of("start", "assign", "emit"), last().written);
        Object number = last().args.get(2);
        bolt.ack(bolt.receive(delivered));
        assertEquals(List.of("start", "assign", "emit", "transfer", "ack"), last().written);
        assertSame(delivered, last().args.get(0));
        assertEquals("id of a", spout.settle(number, Outcome.ACKED));
        worker.journal.flush();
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
    void aKeyIsRecordedAsAHash() {
        List.of("ann", "bob", "ann").forEach(name -> bolt.receive(root(name)));
        worker.journal.flush();
        List<Object> keys = written("key");
        assertEquals(List.of(0, 1, 0), keys.stream().map(keys::indexOf).toList());
        assertEquals(List.of(), keys.stream().filter(key -> !key.toString().matches("#[\\w-]{16}")).toList());
    }

    @Test
    void aReplayKeepsItsMessageIfItsIdIsEqual() {
        Object token = new Object();
        for (Object id : List.of(new MessageIdsTest.Offset(0, 7, 0), new MessageIdsTest.Offset(0, 7, 1), token, token, new Object())) {
            spout.emit("default", List.of("a"), id);
            spout.settle(last().args.get(2), Outcome.FAILED);
        }
        List<Object> names = written("message_id");
        assertEquals(List.of(0, 0, 2, 2, 4), names.stream().map(names::indexOf).toList());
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
        RuntimeException death = new RuntimeException("broken pipe");
        death.setStackTrace(new StackTraceElement[] {new StackTraceElement(ShellSpout.class.getName(), "querySubprocess", null, 1)});
        assertThrows(RuntimeException.class, () -> spout.run(() -> {
            throw death;
        }));
        assertEquals(List.of(), written("reason"));
        worker.stop();
        assertEquals(List.of("its child process died: " + death, "left"), written("reason"));
        assertEquals(List.of("restarted"), written("outcome"));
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
        assertEquals("had not answered 1 tuple", bolt.abandonWork());
        bolt.fail(held);
        assertNull(bolt.abandonWork());
    }

    @Test
    void anExceptionIsRecordedAndGoesOn() {
        assertThrows(ArithmeticException.class, () -> bolt.run(() -> {
            throw new ArithmeticException("by zero");
        }));
        assertEquals(List.of("java.lang.ArithmeticException: by zero"), written("reason"));
        assertEquals(List.of("restarted"), written("outcome"));
    }

    @Test
    void aReportAndAnExceptionInCleanupRestartNothing() {
        bolt.reportError(new IllegalStateException("no store", new IOException("disk full")));
        assertThrows(ArithmeticException.class, () -> bolt.closeAfter(() -> {
            throw new ArithmeticException("by zero");
        }));
        assertEquals(List.of("java.lang.IllegalStateException: no store; caused by java.io.IOException: disk full",
                "java.lang.ArithmeticException: by zero"), written("reason"));
        assertEquals(List.of("continued", "continued"), written("outcome"));
    }

    @Test
    void theFirstSpanSaysWhatStormCanShow() {
        Decoded start = written().get(0);
        assertEquals(List.of("start", 1L, 2L), List.of(start.get("op"), start.get("seq"), start.get("contract")));
        assertEquals(List.of("drops", "routing", "timers", "receipts"), start.get("lacks"));
        String topology = (String) start.get("topology");
        assertTrue(topology.contains("\"kind\":\"spout\",\"own_replay\":true,\"streams\":{},\"tasks\":[3],\"unique_ids\":true}"), topology);
        assertTrue(topology.contains("\"kind\":\"bolt\",\"streams\":{},\"tasks\":[1,2]}"), topology);
    }

    @Test
    void anEmitCountsItsOpaqueValues() {
        root("seen");
        root(new Object());
        worker.journal.flush();
        assertEquals(List.of(1L), written("opaque"));
    }

    @Test
    void onlyAMessageThatFailedCanBeGivenUpAndOnlyOnce() {
        root("a");
        Recording.giveUp(spout.context, "id of a", "pending");
        spout.settle(last().args.get(2), Outcome.TIMED_OUT);
        root("a");
        spout.settle(last().args.get(2), Outcome.FAILED);
        Recording.giveUp(context(SPOUT), "id of a", "not recorded");
        Recording.giveUp(spout.context, "id of a", "poison");
        Recording.giveUp(spout.context, "id of a", "again");
        assertEquals(List.of("start", "assign", "emit", "settle", "emit", "settle", "give_up"), written("op"));
        assertEquals(List.of("poison"), written("reason"));
        assertEquals(written().get(4).id(), written().get(6).parent());
    }

    @Test
    void aKillWithWorkInFlightSaysWhichAndNamesEveryPeer() throws Exception {
        Worker other = worker(folder);
        other.join();
        other.stop();
        bolt.receive(root("a"));
        root("b");
        cluster.kill();
        worker.stop();
        assertEquals(List.of("aborted"), written("reason"));
        assertEquals(List.of("the topology was killed while words [3] had 2 messages pending, count [1] had not answered 1 tuple"),
                written("cause"));
        assertEquals(List.of(List.of(), List.of(other.process)), written("peers"));
    }

    @Test
    void aWorkerThatComesAfterTheKillDoesNothing() throws Exception {
        String first = worker.process;
        cluster.kill();
        worker.stop();
        startWorker();
        spout.emit("default", List.of("a"), 1);
        assertEquals(List.of(), calls);
        assertEquals(List.of("start", "assign", "stop"), written("op"));
        assertEquals(List.of(List.of(first), List.of(first)), written("peers"));
    }

    @Test
    void withoutTheRosterAKillDoesNotEndTheRun() throws Exception {
        cluster.delete(Roster.path(Cluster.RUN));
        cluster.kill();
        worker.stop();
        assertEquals(List.of("left"), written("reason"));
        assertEquals(List.of("the list of workers, /errors/run/__stormproof in ZooKeeper, was deleted"), written("cause"));
    }

    @Test
    void aFolderThatCannotBeMadeStopsTheWorker() throws IOException {
        Path traces = Files.createFile(folder.resolve("file")).resolve("traces");
        String said = assertThrows(UncheckedIOException.class, () -> worker(traces)).getMessage();
        assertTrue(said.startsWith("stormproof cannot record spans in " + traces), said);
    }
}
