package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import io.github.stormproof.storm.examples.state.Progress;
import java.util.List;
import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.windowing.TupleWindow;

/**
 * Emits the first tuple's values for each tumbling window of "size" tuples.
 *
 * <p>Storm acks a window only once the next one is full, so a finite stream's last window times out. The
 * option "last" gives that window's number, and the bolt then acks it itself.
 */
public final class WindowBolt extends BaseWindowedBolt {
    private final Wiring wiring;
    private final int last;
    private int windows;
    private transient OutputCollector collector;
    private transient Progress progress;
    private transient Outlet outlet;

    public WindowBolt(Component component, Wiring wiring) {
        this.wiring = wiring;
        last = component.option("last").count(0, 1);
        withTumblingWindow(Count.of(component.option("size").count(10, 1)));
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector output) {
        collector = output;
        progress = wiring.startBolt(context);
        outlet = new Outlet(wiring, context, progress);
    }

    @Override
    public void execute(TupleWindow window) {
        List<Tuple> tuples = window.get();
        tuples.forEach(wiring::check);
        outlet.emitFromWindow(collector, tuples.get(0).getValues());
        windows++;
        if (windows == last) {
            tuples.forEach(collector::ack);
        }
        progress.add(Progress.Counter.FINISHED, tuples.size());
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        wiring.declare(declarer);
    }
}
