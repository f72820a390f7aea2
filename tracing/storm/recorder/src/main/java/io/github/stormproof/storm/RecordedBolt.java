package io.github.stormproof.storm;

import java.util.Map;
import org.apache.storm.ICredentialsListener;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.task.IBolt;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;

/** Stands between Storm and a user's bolt, which may be the executor of a basic or a windowed one. */
final class RecordedBolt implements IBolt, ICredentialsListener {
    private static final long serialVersionUID = 1;

    /** In Thrift's encoding, since Java cannot serialize its unions. */
    private final byte[] original;
    private transient IBolt bolt;
    private transient BoltTask task;

    RecordedBolt(ComponentObject original) {
        this.original = Utils.thriftSerialize(original);
    }

    private IBolt bolt() {
        if (bolt == null) {
            bolt = Originals.bolt(Utils.thriftDeserialize(ComponentObject.class, original));
        }
        return bolt;
    }

    @Override
    public void setCredentials(Map<String, String> credentials) {
        if (bolt() instanceof ICredentialsListener listener) {
            listener.setCredentials(credentials);
        }
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
        task = new BoltTask(context, collector);
        task.attach();
        StormExecutor.behind(collector).writeBeforeSending(task.worker.journal);
        task.run(() -> bolt().prepare(conf, context, new OutputCollector(task)));
    }

    @Override
    public void execute(Tuple stamped) {
        Tuple input = task.receive(stamped);
        if (input != null) {
            task.run(() -> bolt.execute(input));
        }
    }

    @Override
    public void cleanup() {
        task.closeAfter(bolt::cleanup);
    }
}
