package io.github.stormproof.storm.examples.twins;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.task.WorkerTopologyContext;

/** A custom grouping that sends tuples to no task, one task and two tasks in turn. */
public final class ZeroToTwoGrouping implements CustomStreamGrouping {
    private final int declaredValues;
    private List<Integer> tasks;
    private long tuples;

    public ZeroToTwoGrouping(int declaredValues) {
        this.declaredValues = declaredValues;
    }

    @Override
    public void prepare(WorkerTopologyContext context, GlobalStreamId stream, List<Integer> targetTasks) {
        tasks = new ArrayList<>(targetTasks);
    }

    @Override
    public List<Integer> chooseTasks(int sender, List<Object> values) {
        if (values.size() != declaredValues) {
            throw new IllegalStateException("the stream declares " + declaredValues + " values, but the grouping got " + values);
        }
        tuples++;
        Collections.rotate(tasks, 1);
        return List.copyOf(tasks.subList(0, (int) Math.min(tuples % 3, tasks.size())));
    }
}
