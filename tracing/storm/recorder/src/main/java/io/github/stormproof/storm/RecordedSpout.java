package io.github.stormproof.storm;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.storm.ICredentialsListener;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.spout.ISpout;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.utils.Utils;

/**
 * Stands between Storm and a user's spout. A settle is written before the spout hears it, so acks that are queued
 * together wait for one write. The spout hears them before anything else, and before its executor idles.
 */
final class RecordedSpout implements ISpout, ICredentialsListener {
    private static final long serialVersionUID = 1;

    /** In Thrift's encoding, since Java cannot serialize its unions. */
    private final byte[] original;
    private transient ISpout spout;
    private transient SpoutTask task;
    private transient BooleanSupplier remindToTell;
    /** The ids of messages that are acked, which the spout has yet to hear. It changes under the task's lock, since close comes on another thread. */
    private transient List<Object> untold;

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
        StormExecutor executor = StormExecutor.behind(collector);
        executor.writeBeforeSending(task.worker.journal);
        remindToTell = executor.reminder(context, this::tellAcks);
        untold = new ArrayList<>();
        SpoutOutputCollector recorded = new SpoutOutputCollector(task);
        task.run(() -> spout().open(conf, context, recorded));
        if (OptionalKafka.isSpout(spout)) {
            KafkaSpouts.record(spout, recorded, task);
        }
    }

    @Override
    public void nextTuple() {
        tellAcks();
        if (!task.closed) { // or it would take messages from its source for nothing
            task.run(spout::nextTuple);
        }
    }

    @Override
    public void ack(Object root) {
        boolean emitting = Thread.holdsLock(task); // without ackers, Storm acks within the emit
        boolean first;
        synchronized (task) {
            Object messageId = task.settle(root, Outcome.ACKED);
            first = messageId != null && untold.add(messageId) && untold.size() == 1;
        }
        if (first && (emitting || !remindToTell.getAsBoolean())) {
            tellAcks();
        }
    }

    private void tellAcks() {
        if (untold.isEmpty()) {
            return;
        }
        List<Object> acked;
        synchronized (task) {
            acked = untold;
            untold = new ArrayList<>();
        }
        task.worker.journal.flush();
        task.run(() -> acked.forEach(spout::ack));
    }

    @Override
    public void fail(Object root) {
        tellAcks();
        Object messageId = task.settle(root, Outcome.ofFailInProgress());
        if (messageId != null) {
            task.worker.journal.flush();
            task.run(() -> spout.fail(messageId));
        }
    }

    @Override
    public void activate() {
        tellAcks();
        task.run(spout::activate);
    }

    @Override
    public void deactivate() {
        tellAcks();
        task.run(spout::deactivate);
    }

    @Override
    public void close() {
        try {
            tellAcks();
        } finally {
            task.closeAfter(spout::close);
        }
    }
}
