package io.github.stormproof.storm;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.storm.kafka.spout.FirstPollOffsetStrategy;
import org.apache.storm.kafka.spout.KafkaSpoutConfig;

/**
 * Stands between a KafkaSpout and its consumer, on the spout's thread. It is a proxy, because the interface differs
 * between versions of Kafka.
 */
final class RecordedConsumer implements InvocationHandler {
    private final Consumer<?, ?> kafka;
    private final SpoutTask task;
    private final String group;
    private final FirstPollOffsetStrategy firstPoll;
    /** Whether resumes and commits are recorded. */
    private final boolean judged;
    private final Map<TopicPartition, Reader> readers = new HashMap<>();

    RecordedConsumer(Consumer<?, ?> kafka, SpoutTask task, KafkaSpoutConfig<?, ?> config, boolean judged) {
        this.kafka = kafka;
        this.task = task;
        this.judged = judged;
        group = config.getConsumerGroupId();
        firstPoll = config.getFirstPollOffsetStrategy();
    }

    @SuppressWarnings("PMD.UseProperClassLoader") // a proxy needs the loader of its interface
    Object proxy() {
        return Proxy.newProxyInstance(Consumer.class.getClassLoader(), new Class<?>[] {Consumer.class}, this);
    }

    /** The spout has chosen where to begin in those that are new to it. */
    void assigned(Collection<TopicPartition> partitions) {
        readers.keySet().retainAll(partitions);
        for (TopicPartition partition : partitions) {
            if (!readers.containsKey(partition)) {
                long position = kafka.position(partition);
                reader(partition).begin(position, judged && isStored(partition, position));
            }
        }
    }

    /** Whether the next reader would begin there too. Under LATEST, that of the next deployment never does. */
    private boolean isStored(TopicPartition partition, long position) {
        OffsetAndMetadata committed = kafka.committed(Set.of(partition)).get(partition);
        if (committed == null) {
            return firstPoll == FirstPollOffsetStrategy.EARLIEST || firstPoll == FirstPollOffsetStrategy.UNCOMMITTED_EARLIEST;
        }
        return committed.offset() == position && firstPoll != FirstPollOffsetStrategy.LATEST;
    }

    void done(ConsumerRecord<?, ?> record) {
        reader(new TopicPartition(record.topic(), record.partition())).done(record.offset());
    }

    /** KafkaSpout names its offsets in each commit, and seeks only by offset once it has begun. */
    @Override
    public Object invoke(Object proxy, Method method, Object[] args) throws Throwable {
        String name = method.getName();
        Map<TopicPartition, OffsetAndMetadata> offsets = offsetsIn(name, args);
        if (!offsets.isEmpty()) {
            offsets.forEach((partition, to) -> reader(partition).commit(to.offset()));
            task.worker.journal.flush();
            if (task.closed) { // what is not recorded takes no effect
                return null;
            }
        }
        Object result = call(method, args);
        switch (name) {
            case "poll" -> polled((ConsumerRecords<?, ?>) result);
            case "seek" -> sought((TopicPartition) args[0], args[1] instanceof OffsetAndMetadata to ? to.offset() : (Long) args[1]);
            case "commitSync" -> offsets.forEach((partition, to) -> reader(partition).stored(to.offset()));
            case "close" -> closed();
            default -> { }
        }
        return result;
    }

    @SuppressWarnings("unchecked")
    private static Map<TopicPartition, OffsetAndMetadata> offsetsIn(String method, Object... args) {
        boolean commit = ("commitSync".equals(method) || "commitAsync".equals(method)) && args != null && args[0] instanceof Map;
        return commit ? (Map<TopicPartition, OffsetAndMetadata>) args[0] : Map.of();
    }

    @SuppressWarnings("PMD.PreserveStackTrace") // the spout catches Kafka's exceptions by their types
    private Object call(Method method, Object... args) throws Throwable {
        try {
            return method.invoke(kafka, args);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private void polled(ConsumerRecords<?, ?> records) {
        for (TopicPartition partition : records.partitions()) {
            reader(partition).polled(records.records(partition).stream().mapToLong(ConsumerRecord::offset).toArray());
        }
        if (!records.isEmpty()) {
            task.worker.journal.flush();
        }
    }

    private void sought(TopicPartition partition, long offset) {
        if (readers.containsKey(partition)) {
            readers.get(partition).sought(offset);
        }
    }

    private void closed() {
        if (firstPoll != FirstPollOffsetStrategy.LATEST) {
            readers.values().forEach(Reader::end);
        }
    }

    private Reader reader(TopicPartition partition) {
        return readers.computeIfAbsent(partition, unused -> new Reader(
                new ReaderSpans(task, partition.topic(), partition.partition(), group, judged), log(partition)));
    }

    private Reader.Log log(TopicPartition partition) {
        return new Reader.Log() {
            @Override
            public long position() {
                return kafka.position(partition);
            }

            @Override
            public long start() {
                try {
                    return judged ? kafka.beginningOffsets(Set.of(partition)).get(partition) : 0;
                } catch (TimeoutException e) { // which the spout would take for a poll that returned nothing
                    task.cannotRecord("the broker did not say where " + partition + " begins");
                    return 0;
                }
            }
        };
    }
}
