package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import io.github.stormproof.storm.examples.state.Progress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.TupleUtils;

/** What the rich bolts share: they ignore ticks, and have options that make them slow or wrong. */
public abstract class TwinBolt extends BaseRichBolt {
    private final Wiring wiring;
    private final long delayNanos;
    private final int panicEvery;
    private final int failEvery;
    private final int ignoreEvery;
    private long inputs;

    transient OutputCollector collector;
    transient Outlet outlet;
    transient Progress progress;

    TwinBolt(Component component, Wiring wiring) {
        this.wiring = wiring;
        delayNanos = component.option("delay").duration(Duration.ZERO).toNanos();
        panicEvery = component.option("panic_every").count(0, 0);
        failEvery = component.option("fail_every").count(0, 0);
        ignoreEvery = component.option("ignore_every").count(0, 0);
    }

    abstract void process(Tuple input);

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector output) {
        collector = output;
        progress = wiring.startBolt(context);
        outlet = new Outlet(wiring, context, progress);
    }

    @Override
    public void execute(Tuple input) {
        wiring.check(input);
        if (TupleUtils.isTick(input)) {
            return;
        }
        progress.add(Progress.Counter.BUSY, 1);
        inputs++;
        if (delayNanos > 0) {
            delay();
        }
        if (due(panicEvery)) {
            throw new IllegalStateException("panic_every: " + panicEvery + ", on input " + inputs);
        } else if (due(failEvery)) {
            collector.fail(input);
        } else if (!due(ignoreEvery)) {
            process(input);
        }
        progress.add(Progress.Counter.FINISHED, 1);
        progress.add(Progress.Counter.BUSY, -1);
    }

    private boolean due(int every) {
        return every > 0 && inputs % every == 0;
    }

    private void delay() {
        try {
            TimeUnit.NANOSECONDS.sleep(delayNanos);
        } catch (InterruptedException e) {
            // Storm takes this cause for a shutdown, not for an error.
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        wiring.declare(declarer);
    }
}
