package io.github.stormproof.storm;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.storm.kafka.spout.KafkaSpout;
import org.apache.storm.kafka.spout.KafkaSpoutConfig;
import org.apache.storm.kafka.spout.KafkaSpoutConfig.ProcessingGuarantee;
import org.apache.storm.kafka.spout.KafkaSpoutMessageId;
import org.apache.storm.kafka.spout.KafkaTupleListener;
import org.apache.storm.kafka.spout.RecordTranslator;
import org.apache.storm.kafka.spout.internal.CommonKafkaSpoutConfig;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Fields;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a KafkaSpout's settings, and puts the recorder around its consumer, its listener and its translator. */
final class KafkaSpouts {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaSpouts.class);

    private KafkaSpouts() {}

    static Position position(Object messageId) {
        KafkaSpoutMessageId id = (KafkaSpoutMessageId) messageId;
        return new Position(Position.partitionName(id.topic(), id.partition()), id.offset());
    }

    /** Whether the spout sends again after a crash whatever was not acked. */
    static boolean isDurable(Object spout) {
        KafkaSpoutConfig<?, ?> config = config(spout);
        return config.getProcessingGuarantee() == ProcessingGuarantee.AT_LEAST_ONCE && !commitsUnseen(config);
    }

    /** Takes a spout that has just been opened with this collector. */
    static void record(Object spout, SpoutOutputCollector collector, SpoutTask task) {
        if (!collector.equals(Privates.get(KafkaSpout.class, "collector", spout))) {
            LOG.warn("stormproof records no commits of {}, which may change or hold back what KafkaSpout emits", spout.getClass().getName());
            return;
        }
        KafkaSpoutConfig<?, ?> config = config(spout);
        boolean tracked = config.getProcessingGuarantee() == ProcessingGuarantee.AT_LEAST_ONCE || config.isTupleTrackingEnforced();
        // A commit that follows an untracked emit would look sound, wherever the tuple then was.
        boolean judged = !commitsUnseen(config) && (tracked || config.getProcessingGuarantee() == ProcessingGuarantee.AT_MOST_ONCE);
        RecordedConsumer consumer = new RecordedConsumer((Consumer<?, ?>) Privates.get(KafkaSpout.class, "consumer", spout), task, config, judged);
        Privates.set(KafkaSpout.class, "consumer", spout, consumer.proxy());
        Privates.set(KafkaSpout.class, "tupleListener", spout, new Listener(config.getTupleListener(), consumer, task));
        Privates.set(CommonKafkaSpoutConfig.class, "translator", config, new Translator<>(config.getTranslator(), consumer, tracked));
        task.recordsFetches = true;
    }

    private static KafkaSpoutConfig<?, ?> config(Object spout) {
        return (KafkaSpoutConfig<?, ?>) Privates.get(KafkaSpout.class, "kafkaSpoutConfig", spout);
    }

    /** The builder turns automatic commits off, but the properties can be changed afterwards. */
    private static boolean commitsUnseen(KafkaSpoutConfig<?, ?> config) {
        return !"false".equalsIgnoreCase(String.valueOf(config.getKafkaProps().get(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG)).trim());
    }

    /** Sees the records that will be no roots, which the spout has then finished with. */
    private record Translator<K, V>(RecordTranslator<K, V> users, RecordedConsumer consumer, boolean tracked) implements RecordTranslator<K, V> {
        @Override
        public List<Object> apply(ConsumerRecord<K, V> record) {
            List<Object> tuple = users.apply(record);
            if (tuple == null || !tracked) {
                consumer.done(record);
            }
            return tuple;
        }

        @Override
        public Fields getFieldsFor(String stream) {
            return users.getFieldsFor(stream);
        }

        @Override
        public List<String> streams() {
            return users.streams();
        }
    }

    private record Listener(KafkaTupleListener users, RecordedConsumer consumer, SpoutTask task) implements KafkaTupleListener {
        @Override
        public void onPartitionsReassigned(Collection<TopicPartition> partitions) {
            consumer.assigned(partitions);
            users.onPartitionsReassigned(partitions);
        }

        /** The user's listener goes first, since it may give the message up with a reason of its own. */
        @Override
        public void onMaxRetryReached(KafkaSpoutMessageId id) {
            users.onMaxRetryReached(id);
            task.giveUp(id, "KafkaSpout's retries ran out, so it goes on as if the record were acked");
        }

        @Override
        public void open(Map<String, Object> conf, TopologyContext context) {
            users.open(conf, context);
        }

        @Override
        public void onEmit(List<Object> tuple, KafkaSpoutMessageId id) {
            users.onEmit(tuple, id);
        }

        @Override
        public void onAck(KafkaSpoutMessageId id) {
            users.onAck(id);
        }

        @Override
        public void onRetry(KafkaSpoutMessageId id) {
            users.onRetry(id);
        }
    }
}
