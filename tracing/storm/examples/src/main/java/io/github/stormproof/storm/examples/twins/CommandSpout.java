package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import io.github.stormproof.storm.examples.state.Ledger;
import io.github.stormproof.storm.examples.state.Progress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.storm.spout.ShellSpout;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.utils.Utils;

/** A multilang spout. It has run out once it has had nothing to emit and nothing in flight for "end_when_idle". */
public final class CommandSpout extends ShellSpout implements IRichSpout {
    private final Wiring wiring;
    private final long idleNanos;
    private final Map<String, Object> options;
    private transient Progress progress;
    private transient Ledger ledger;
    private long pending;
    private long lastActive;

    public CommandSpout(Component component, Wiring wiring, Path folder) {
        super(Commands.inFolder(folder, component));
        if (wiring.lean) {
            throw component.setting().at("command").mistake("--measure needs built-in spouts");
        }
        changeChildCWD(false);
        this.wiring = wiring;
        idleNanos = component.setting().at("end_when_idle").duration(Duration.ZERO).toNanos();
        options = component.setting().at("with").map();
    }

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
        progress = wiring.startSpout(context);
        ledger = wiring.ledger(context);
        super.open(Utils.merge(conf, options), context, new SpoutOutputCollector(collector) {
            @Override
            public List<Integer> emit(String stream, List<Object> values, Object id) {
                emitting(id);
                List<Integer> tasks = super.emit(stream, values, id);
                progress.add(Progress.Counter.SENT, tasks.size());
                return tasks;
            }

            @Override
            public void emitDirect(int task, String stream, List<Object> values, Object id) {
                emitting(id);
                super.emitDirect(task, stream, values, id);
                progress.add(Progress.Counter.SENT, 1);
            }
        });
    }

    private void emitting(Object id) {
        lastActive = System.nanoTime();
        if (id != null) {
            pending++;
        }
    }

    @Override
    public void activate() {
        super.activate();
        lastActive = System.nanoTime();
    }

    @Override
    public void nextTuple() {
        boolean idle = idleNanos > 0 && pending == 0 && System.nanoTime() - lastActive > idleNanos;
        if (idle || progress.get(Progress.Counter.DRAIN) > 0) {
            progress.set(Progress.Counter.BUSY, pending);
        } else {
            super.nextTuple();
        }
    }

    @Override
    public void ack(Object id) {
        ledger.ack(id);
        super.ack(id);
        answered();
    }

    @Override
    public void fail(Object id) {
        ledger.fail(id);
        super.fail(id);
        answered();
    }

    private void answered() {
        pending--;
        lastActive = System.nanoTime();
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        wiring.declare(declarer);
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
        return Map.of();
    }
}
