package io.github.stormproof.storm;

import java.util.Map;
import org.apache.storm.ICredentialsListener;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.spout.ISpout;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.utils.Utils;

/** Stands between Storm and a user's spout. */
final class RecordedSpout implements ISpout, ICredentialsListener {
    private static final long serialVersionUID = 1;

    /** In Thrift's encoding, since Java cannot serialize its unions. */
    private final byte[] original;
    private transient ISpout spout;
    private transient SpoutTask task;

    RecordedSpout(ComponentObject original) {
        this.original = Utils.thriftSerialize(original);
    }

    private ISpout spout() {
        if (spout == null) {
            spout = Originals.spout(Utils.thriftDeserialize(ComponentObject.class, original));
        }
        return spout;
    }

    @Override
    public void setCredentials(Map<String, String> credentials) {
        if (spout() instanceof ICredentialsListener listener) {
            listener.setCredentials(credentials);
        }
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
        task = new SpoutTask(context, collector);
        task.attach();
        SpoutOutputCollector recorded = new SpoutOutputCollector(task);
        task.run(() -> spout().open(conf, context, recorded));
        if (OptionalKafka.isSpout(spout)) {
            KafkaSpouts.record(spout, recorded, task);
        }
    }

    @Override
    public void nextTuple() {
        if (!task.closed) { // or it would take messages from its source for nothing
            task.run(spout::nextTuple);
        }
    }

    @Override
    public void ack(Object root) {
        Object messageId = task.settle(root, Outcome.ACKED);
        if (messageId != null) {
            task.run(() -> spout.ack(messageId));
        }
    }

    @Override
    public void fail(Object root) {
        Object messageId = task.settle(root, Outcome.ofFailInProgress());
        if (messageId != null) {
            task.run(() -> spout.fail(messageId));
        }
    }

    @Override
    public void activate() {
        task.run(spout::activate);
    }

    @Override
    public void deactivate() {
        task.run(spout::deactivate);
    }

    @Override
    public void close() {
        task.closeAfter(spout::close);
    }
}
