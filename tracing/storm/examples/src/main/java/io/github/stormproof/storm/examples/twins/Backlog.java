package io.github.stormproof.storm.examples.twins;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.storm.kafka.spout.KafkaSpoutMessageId;
import org.apache.storm.kafka.spout.KafkaTupleListener;
import org.apache.storm.kafka.spout.subscription.NamedTopicFilter;
import org.apache.storm.task.TopologyContext;

/** What a KafkaSpout has yet to do. It is the topic filter too, since only that is shown the consumer. */
final class Backlog extends NamedTopicFilter implements KafkaTupleListener {
    private final Set<KafkaSpoutMessageId> pending = new HashSet<>();
    private final Set<KafkaSpoutMessageId> unfinished = new HashSet<>();
    private boolean activated;
    private boolean atEnd;

    Backlog(String topic) {
        super(topic);
    }

    boolean isEmpty() {
        return atEnd && unfinished.isEmpty();
    }

    int pending() {
        return pending.size();
    }

    @Override
    public Set<TopicPartition> getAllSubscribedPartitions(Consumer<?, ?> consumer) {
        atEnd = activated && consumer.endOffsets(consumer.assignment()).entrySet().stream()
                .allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
        activated = true;
        return super.getAllSubscribedPartitions(consumer);
    }

    @Override
    public void onEmit(List<Object> tuple, KafkaSpoutMessageId id) {
        pending.add(id);
        unfinished.add(id);
    }

    @Override
    public void onAck(KafkaSpoutMessageId id) {
        pending.remove(id);
        unfinished.remove(id);
    }

    @Override
    public void onRetry(KafkaSpoutMessageId id) {
        pending.remove(id);
    }

    @Override
    public void onMaxRetryReached(KafkaSpoutMessageId id) {
        // onAck follows.
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context) {
        // It needs neither.
    }

    @Override
    public void onPartitionsReassigned(Collection<TopicPartition> partitions) {
        atEnd = false;
    }
}
