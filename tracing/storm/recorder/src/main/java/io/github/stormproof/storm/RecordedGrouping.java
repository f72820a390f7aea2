package io.github.stormproof.storm;

import java.util.List;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.grouping.LoadAwareCustomStreamGrouping;
import org.apache.storm.grouping.LoadMapping;
import org.apache.storm.task.WorkerTopologyContext;
import org.apache.storm.utils.Utils;

/** Shows a custom grouping each tuple without its {@link Stamp}. */
final class RecordedGrouping implements LoadAwareCustomStreamGrouping {
    private static final long serialVersionUID = 1;

    /** In Thrift's encoding, since Java cannot serialize its unions. */
    private final byte[] original;
    private transient CustomStreamGrouping grouping;

    RecordedGrouping(Grouping original) {
        this.original = Utils.thriftSerialize(original);
    }

    @Override
    public void prepare(WorkerTopologyContext context, GlobalStreamId stream, List<Integer> targets) {
        grouping = Originals.grouping(Utils.thriftDeserialize(Grouping.class, original));
        grouping.prepare(UserView.withoutStamp(context), stream, targets);
    }

    @Override
    public List<Integer> chooseTasks(int task, List<Object> values) {
        return grouping.chooseTasks(task, Stamp.strip(values));
    }

    @Override
    public void refreshLoad(LoadMapping load) {
        if (grouping instanceof LoadAwareCustomStreamGrouping aware) {
            aware.refreshLoad(load);
        }
    }
}
