package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.state.Progress;
import java.util.List;
import java.util.Map;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.tuple.Tuple;

/** Where a twin emits: its stream and, in turn, that stream's direct subscribers. It counts the copies. */
final class Outlet {
    private final String stream;
    private final Progress progress;
    private final int[] directTasks;
    private int turn;

    Outlet(Wiring wiring, TopologyContext context, Progress progress) {
        this.progress = progress;
        stream = wiring.outputStream;
        directTasks = context.getThisTargets().getOrDefault(stream, Map.of()).entrySet().stream()
                .filter(target -> target.getValue().is_set_direct())
                .flatMap(target -> context.getComponentTasks(target.getKey()).stream())
                .mapToInt(Integer::intValue).sorted().toArray();
        turn = directTasks.length == 0 ? 0 : context.getThisTaskIndex() % directTasks.length;
    }

    /** A tuple's number has the type that stormproof's runtime hashes it as. */
    static Object boxed(long number) {
        if (number == (int) number) {
            return (int) number;
        }
        return number;
    }

    void emit(SpoutOutputCollector collector, List<Object> values, Object id) {
        if (directTasks.length == 0) {
            sent(collector.emit(stream, values, id));
        } else {
            collector.emitDirect(nextDirectTask(), stream, values, id);
        }
    }

    void emit(OutputCollector collector, Tuple anchor, List<Object> values) {
        emit(collector, List.of(anchor), values);
    }

    void emit(OutputCollector collector, List<Tuple> anchors, List<Object> values) {
        if (directTasks.length == 0) {
            sent(collector.emit(stream, anchors, values));
        } else {
            collector.emitDirect(nextDirectTask(), stream, anchors, values);
        }
    }

    void emit(BasicOutputCollector collector, List<Object> values) {
        if (directTasks.length == 0) {
            sent(collector.emit(stream, values));
        } else {
            collector.emitDirect(nextDirectTask(), stream, values);
        }
    }

    /** Leaves the anchors to a windowed bolt's collector, which takes the whole window. */
    void emitFromWindow(OutputCollector collector, List<Object> values) {
        if (directTasks.length == 0) {
            sent(collector.emit(stream, values));
        } else {
            collector.emitDirect(nextDirectTask(), stream, values);
        }
    }

    private void sent(List<Integer> tasks) {
        progress.add(Progress.Counter.SENT, tasks.size());
    }

    private int nextDirectTask() {
        progress.add(Progress.Counter.SENT, 1);
        int task = directTasks[turn];
        turn = (turn + 1) % directTasks.length;
        return task;
    }
}
