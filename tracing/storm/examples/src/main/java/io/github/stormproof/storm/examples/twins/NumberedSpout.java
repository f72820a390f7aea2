package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.Recording;
import io.github.stormproof.storm.examples.file.Component;
import io.github.stormproof.storm.examples.state.Ledger;
import io.github.stormproof.storm.examples.state.Progress;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;

/** Deals messages, numbered from 1, to its tasks in turn, and replays those that fail. The number is the id. */
public abstract class NumberedSpout extends BaseRichSpout {
    private final Wiring wiring;
    private final boolean tracked;
    private final double rate;
    private final int maxAttempts;

    private final Queue<Long> replays = new ArrayDeque<>();
    private final Map<Long, Integer> failures = new HashMap<>();
    /** Messages that were acked or given up before the task restarted. */
    private final Set<Long> settled = new HashSet<>();
    private transient TopologyContext task;
    private transient SpoutOutputCollector collector;
    private transient Progress progress;
    private transient Outlet outlet;
    private transient volatile Pacer pacer;
    private transient Ledger ledger;
    private transient LatencyMeter meter;
    private long next;
    private int step;
    private long pending;

    NumberedSpout(Component component, Wiring wiring, int maxAttempts) {
        this.wiring = wiring;
        this.maxAttempts = maxAttempts;
        tracked = component.option("tracked").flag(true);
        rate = component.option("rate").number(0).doubleValue();
        if (rate < 0) {
            throw component.option("rate").mistake("must not be negative");
        }
    }

    /** The number of the last message. */
    abstract long last();

    abstract List<Object> values(long number);

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector output) {
        task = context;
        collector = output;
        next = context.getThisTaskIndex() + 1;
        step = context.getComponentTasks(context.getThisComponentId()).size();
        pacer = new Pacer(rate, context.getThisTaskIndex(), step);
        progress = wiring.startSpout(context);
        outlet = new Outlet(wiring, context, wiring.lean ? Progress.NONE : progress);
        if (wiring.lean) {
            meter = wiring.latencyMeter(context, perSecond ->
                    pacer = Double.isNaN(perSecond) ? new Pacer(rate, 0, step) : new Pacer(perSecond, 0, 1));
        } else {
            ledger = wiring.ledger(context);
            settled.addAll(ledger.heard("ack"));
            ledger.heard("fail").stream().filter(id -> !mayReplay(id)).forEach(settled::add);
        }
    }

    @Override
    public void nextTuple() {
        while (!settled.isEmpty() && settled.remove(next)) {
            next += step;
        }
        if (!replays.isEmpty()) {
            emit(replays.remove());
        } else if (next > last() || progress.get(Progress.Counter.DRAIN) > 0) {
            progress.set(Progress.Counter.BUSY, pending);
        } else if (pacer.take()) {
            emit(next);
            next += step;
        }
    }

    private void emit(long number) {
        if (meter != null) {
            meter.emitted(number);
        }
        if (tracked) {
            pending++;
            outlet.emit(collector, values(number), number);
        } else {
            outlet.emit(collector, values(number), null);
            if (meter != null) {
                meter.acked(number);
            }
        }
    }

    @Override
    public void ack(Object id) {
        pending--;
        if (!failures.isEmpty()) {
            failures.remove(id);
        }
        if (meter == null) {
            ledger.ack(id);
        } else {
            meter.acked((Long) id);
        }
    }

    @Override
    public void fail(Object id) {
        pending--;
        if (mayReplay((Long) id)) {
            replays.add((Long) id);
        } else {
            Recording.giveUp(task, id, "max_attempts (" + maxAttempts + ") is used up");
        }
        if (meter == null) {
            ledger.fail(id);
        } else {
            meter.forget((Long) id);
        }
    }

    /** Counts a failure of the message. */
    private boolean mayReplay(Long id) {
        if (maxAttempts == 0 || failures.merge(id, 1, Integer::sum) < maxAttempts) {
            return true;
        }
        failures.remove(id);
        return false;
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        wiring.declare(declarer);
    }
}
