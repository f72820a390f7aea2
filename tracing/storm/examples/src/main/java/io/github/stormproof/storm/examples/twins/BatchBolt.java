package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import io.github.stormproof.storm.examples.state.Progress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;

/** Holds inputs until there are "size", or the first has waited for "wait", and emits one tuple anchored to all. */
public final class BatchBolt extends TwinBolt {
    private final int size;
    private final long waitNanos;
    private List<Tuple> held = new ArrayList<>();
    /** Storm's ticks come in whole seconds, which is too coarse for "wait". */
    private transient ScheduledThreadPoolExecutor timer;
    private transient Future<?> deadline;

    public BatchBolt(Component component, Wiring wiring) {
        super(component, wiring);
        size = component.option("size").count(0, 0);
        waitNanos = component.option("wait").duration(Duration.ofSeconds(1)).toNanos();
        if (size == 0 && waitNanos == 0) {
            throw component.option("wait").mistake("with no \"size\" and no \"wait\", a batch is never emitted");
        }
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector output) {
        super.prepare(conf, context, output);
        timer = new ScheduledThreadPoolExecutor(1);
        timer.setRemoveOnCancelPolicy(true);
    }

    @Override
    synchronized void process(Tuple input) {
        held.add(input);
        if (held.size() == size) {
            emitHeld();
        } else if (held.size() == 1 && waitNanos > 0) {
            progress.add(Progress.Counter.BUSY, 1);
            deadline = timer.schedule(() -> expire(input), waitNanos, TimeUnit.NANOSECONDS);
        }
    }

    private synchronized void expire(Tuple first) {
        // The batch that set the timer may have filled up meanwhile.
        if (held.indexOf(first) == 0) {
            emitHeld();
            collector.flush();
        }
    }

    private void emitHeld() {
        outlet.emit(collector, held, held.get(0).getValues());
        held.forEach(collector::ack);
        held = new ArrayList<>();
        if (deadline != null) {
            deadline.cancel(false);
            deadline = null;
            progress.add(Progress.Counter.BUSY, -1);
        }
    }

    @Override
    public void cleanup() {
        timer.shutdownNow();
    }
}
