package io.github.stormproof.storm;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.storm.hooks.info.EmitInfo;
import org.apache.storm.kafka.spout.KafkaSpout;
import org.apache.storm.kafka.spout.KafkaSpoutConfig;
import org.apache.storm.kafka.spout.KafkaSpoutRetryExponentialBackoff;
import org.apache.storm.kafka.spout.KafkaSpoutRetryExponentialBackoff.TimeInterval;
import org.apache.storm.kafka.spout.SimpleRecordTranslator;
import org.apache.storm.kafka.spout.internal.ClientFactory;
import org.apache.storm.kafka.spout.internal.CommonKafkaSpoutConfig;
import org.apache.storm.metrics2.StormMetricRegistry;
import org.apache.storm.spout.ISpoutOutputCollector;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.testing.TestWordSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.Time;

/** A recorded KafkaSpout with one partition, whose every call of nextTuple finds its timers due. */
final class KafkaRig implements AutoCloseable {
    static final TopicPartition PARTITION = new TopicPartition("orders", 0);
    private static final int TASK = 1;

    /** The offsets that have a record. */
    final NavigableSet<Long> log = new TreeSet<>();
    final List<String> writtenAtCommits = new ArrayList<>();
    final MockConsumer<String, String> kafka = new Broker();
    final SpoutTask task;
    KafkaSpout<String, String> spout;
    OffsetAndMetadata committed;
    /** The offset that is translated to null. */
    long skipped = -1;
    UnaryOperator<SpoutOutputCollector> interception = collector -> collector;

    private final Path folder;
    private final Cluster cluster;
    private final Worker worker;
    private final TopologyContext context;
    private final Time.SimulatedTime time;
    private final List<Object> roots = new ArrayList<>();

    private final class Broker extends MockConsumer<String, String> {
        Broker() {
            super("earliest");
        }

        @Override
        public synchronized ConsumerRecords<String, String> poll(Duration timeout) {
            seek(PARTITION, Math.max(position(PARTITION), beginningOffsets(Set.of(PARTITION)).get(PARTITION)));
            log.forEach(offset -> addRecord(new ConsumerRecord<>("orders", 0, offset, "", "order")));
            return super.poll(timeout);
        }

        @Override
        public synchronized Map<TopicPartition, OffsetAndMetadata> committed(Set<TopicPartition> partitions) {
            return Collections.singletonMap(PARTITION, committed);
        }

        @Override
        public synchronized void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets) {
            writtenAtCommits.add(storySoFar());
            committed = offsets.get(PARTITION);
        }
    }

    @SuppressWarnings("unchecked")
    KafkaRig(Path folder) throws Exception {
        this.folder = folder;
        cluster = new Cluster(folder.resolve("zookeeper"), false);
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("orders", new TestWordSpout());
        Map<String, Object> resources = new HashMap<>();
        context = new TopologyContext(builder.createTopology(), cluster.conf, Map.of(TASK, "orders"), Map.of("orders", List.of(TASK)),
                Map.of(), Map.of(), Cluster.RUN, null, null, TASK, 6700, List.of(TASK), Map.of(), resources, new HashMap<>(), Map.of(),
                null, new StormMetricRegistry());
        worker = new Worker(new Settings(folder.toString(), false, false, Map.of(), Set.of()), new Plan(Map.of()), context);
        worker.join();
        resources.put(Worker.RESOURCE, worker);
        task = new SpoutTask(context, fake(ISpoutOutputCollector.class, (proxy, method, args) -> {
            new EmitInfo((List<Object>) args[1], "default", TASK, List.of()).applyOn(context);
            roots.add(args[2]);
            return List.of();
        }));
        task.attach();
        kafka.updatePartitions("orders", List.of(new PartitionInfo("orders", 0, null, null, null)));
        kafka.updateBeginningOffsets(Map.of(PARTITION, 0L));
        time = new Time.SimulatedTime();
    }

    static KafkaSpoutConfig.Builder<String, String> config() {
        TimeInterval none = TimeInterval.seconds(0);
        return KafkaSpoutConfig.builder("unused", "orders").setProp("group.id", "billing")
                .setRetry(new KafkaSpoutRetryExponentialBackoff(none, none, Integer.MAX_VALUE, none));
    }

    KafkaRig append(long... offsets) {
        for (long offset : offsets) {
            log.add(offset);
            kafka.updateEndOffsets(Map.of(PARTITION, offset + 1));
        }
        return this;
    }

    KafkaRig open(KafkaSpoutConfig<String, String> config) {
        Privates.set(CommonKafkaSpoutConfig.class, "translator", config, new SimpleRecordTranslator<String, String>(
                record -> record.offset() == skipped ? null : new Values(record.value()), new Fields("value")));
        spout = new KafkaSpout<>(config);
        Admin admin = fake(Admin.class, (proxy, method, args) -> null);
        Privates.set(KafkaSpout.class, "kafkaClientFactory", spout,
                fake(ClientFactory.class, (proxy, method, args) -> "createAdmin".equals(method.getName()) ? admin : kafka));
        SpoutOutputCollector collector = new SpoutOutputCollector(task);
        spout.open(cluster.conf, context, interception.apply(collector));
        KafkaSpouts.record(spout, collector, task);
        spout.activate();
        return this;
    }

    KafkaRig next(int times) {
        for (int i = 0; i < times; i++) {
            Time.advanceTimeSecs(60);
            spout.nextTuple();
        }
        return this;
    }

    /** Roots count from 0, in the order of their emits. */
    KafkaRig ack(int root) {
        spout.ack(task.settle(roots.get(root), Outcome.ACKED));
        return this;
    }

    KafkaRig fail(int root) {
        spout.fail(task.settle(roots.get(root), Outcome.FAILED));
        return this;
    }

    Path journal() {
        return folder.resolve(worker.process + Journal.SUFFIX);
    }

    List<Decoded> spans() {
        synchronized (worker.journal) {
            try {
                return Decoded.all(Files.readAllBytes(journal()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    List<Object> written(String attribute) {
        return spans().stream().map(span -> span.get(attribute)).filter(Objects::nonNull).toList();
    }

    /** Reads like "resume 0 stored, fetch 0+2, emit 0". */
    String story() {
        worker.journal.flush();
        return storySoFar();
    }

    private String storySoFar() {
        return spans().stream().filter(span -> span.get("task") != null && !"settle".equals(span.get("op")))
                .map(span -> span.get("op") + part(" ", span.get("offset")) + part("+", span.get("count"))
                        + part(" ", "resume".equals(span.get("op")) ? span.get("reason") : null))
                .collect(Collectors.joining(", "));
    }

    private static String part(String before, Object value) {
        return value == null ? "" : before + value;
    }

    private static <T> T fake(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(Thread.currentThread().getContextClassLoader(), new Class<?>[] {type}, handler));
    }

    @Override
    public void close() {
        time.close();
        worker.stop();
        cluster.close();
    }
}
