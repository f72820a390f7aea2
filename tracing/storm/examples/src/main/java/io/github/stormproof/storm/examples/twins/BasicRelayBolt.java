package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.state.Progress;
import java.util.Map;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.TupleUtils;

/** Emits each input again, and leaves anchoring and acking to Storm. */
public final class BasicRelayBolt extends BaseBasicBolt {
    private final Wiring wiring;
    private transient Progress progress;
    private transient Outlet outlet;

    public BasicRelayBolt(Wiring wiring) {
        this.wiring = wiring;
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context) {
        progress = wiring.startBolt(context);
        outlet = new Outlet(wiring, context, progress);
    }

    @Override
    public void execute(Tuple input, BasicOutputCollector collector) {
        wiring.check(input);
        if (!TupleUtils.isTick(input)) {
            outlet.emit(collector, input.getValues());
            progress.add(Progress.Counter.FINISHED, 1);
        }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        wiring.declare(declarer);
    }
}
