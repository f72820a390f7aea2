package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import io.github.stormproof.storm.examples.file.Setting;
import io.github.stormproof.storm.examples.state.Progress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.storm.kafka.spout.FirstPollOffsetStrategy;
import org.apache.storm.kafka.spout.KafkaSpout;
import org.apache.storm.kafka.spout.KafkaSpoutConfig;
import org.apache.storm.kafka.spout.KafkaSpoutConfig.ProcessingGuarantee;
import org.apache.storm.kafka.spout.KafkaSpoutRetryExponentialBackoff;
import org.apache.storm.kafka.spout.KafkaSpoutRetryExponentialBackoff.TimeInterval;
import org.apache.storm.kafka.spout.subscription.RoundRobinManualPartitioner;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

/** Storm's own KafkaSpout, which also tells the launcher whether it has work. It skips tombstones. */
public final class TopicSpout extends KafkaSpout<String, String> {
    private static final int PERIOD_MILLIS = 200;

    private final Wiring wiring;
    private final Backlog backlog;
    private final boolean endless;
    private transient TopologyContext task;
    private transient Progress progress;

    public TopicSpout(Component component, Wiring wiring, int maxAttempts) {
        this(component, wiring, maxAttempts, new Backlog(component.option("topic").text()));
    }

    private TopicSpout(Component component, Wiring wiring, int maxAttempts, Backlog backlog) {
        super(config(component, wiring.outputStream, maxAttempts, backlog));
        this.wiring = wiring;
        this.backlog = backlog;
        Setting until = component.option("until");
        endless = !until.given();
        if (!endless && !"end".equals(until.text())) {
            throw until.unknown("value", until.text(), List.of("end"));
        }
        if (wiring.lean) {
            throw component.setting().mistake("--measure does not take a kafka spout");
        }
    }

    private static KafkaSpoutConfig<String, String> config(Component spout, String stream, int maxAttempts, Backlog backlog) {
        String brokers = String.join(",", spout.option("brokers").texts());
        if (brokers.isEmpty()) {
            throw spout.option("brokers").mistake("names no broker");
        }
        TimeInterval pause = TimeInterval.milliSeconds(2);
        return new KafkaSpoutConfig.Builder<String, String>(brokers, backlog, new RoundRobinManualPartitioner())
                .setProp(ConsumerConfig.GROUP_ID_CONFIG, spout.option("group").text())
                .setProp(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, StringDeserializer.class)
                .setProp(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, StringDeserializer.class)
                .setProp(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed")
                // The fetch that follows a seek for a retry waits for the one before it.
                .setProp(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 20)
                .setRecordTranslator(record -> record.value() == null ? null : new Values(record.key() == null ? "" : record.key(), record.value()),
                        new Fields("key", "value"), stream)
                .setRetry(new KafkaSpoutRetryExponentialBackoff(pause, pause, maxAttempts == 0 ? Integer.MAX_VALUE : maxAttempts - 1, pause))
                .setProcessingGuarantee(choice(spout.option("guarantee"), ProcessingGuarantee.AT_LEAST_ONCE))
                .setFirstPollOffsetStrategy(choice(spout.option("first_poll"), FirstPollOffsetStrategy.UNCOMMITTED_EARLIEST))
                .setTupleListener(backlog).setPollTimeoutMs(10)
                .setOffsetCommitPeriodMs(PERIOD_MILLIS).setPartitionRefreshPeriodMs(PERIOD_MILLIS).build();
    }

    private static <E extends Enum<E>> E choice(Setting setting, E usual) {
        E[] all = usual.getDeclaringClass().getEnumConstants();
        List<String> words = Stream.of(all).map(each -> each.name().toLowerCase(Locale.ROOT)).toList();
        int at = words.indexOf(setting.text(words.get(usual.ordinal())));
        if (at < 0) {
            throw setting.unknown("value", setting.text(), words);
        }
        return all[at];
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector output) {
        super.open(conf, context, output);
        task = context;
    }

    /** It counts as started only now, since finding its partitions can take seconds. */
    @Override
    public void activate() {
        super.activate();
        if (progress == null) {
            progress = wiring.startSpout(task);
        }
    }

    @Override
    public void nextTuple() {
        if (progress.get(Progress.Counter.DRAIN) > 0 && !backlog.isEmpty()) {
            progress.set(Progress.Counter.BUSY, backlog.pending());
        } else {
            super.nextTuple();
            boolean idle = backlog.isEmpty() && (!endless || progress.get(Progress.Counter.DRAIN) > 0);
            progress.set(Progress.Counter.BUSY, idle ? 0 : 1);
        }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        wiring.declare(declarer);
    }
}
