package io.github.stormproof.storm.examples.twins;

import io.github.stormproof.storm.examples.file.Component;
import io.github.stormproof.storm.examples.state.Progress;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.ShellBolt;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.TupleUtils;
import org.apache.storm.utils.Utils;

/** A multilang bolt. An input counts as finished when the child answers it. */
public final class CommandBolt extends ShellBolt implements IRichBolt {
    private final Wiring wiring;
    private final Map<String, Object> options;

    public CommandBolt(Component component, Wiring wiring, Path folder) {
        super(Commands.inFolder(folder, component));
        changeChildCWD(false);
        this.wiring = wiring;
        options = component.setting().at("with").map();
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
        Progress progress = wiring.startBolt(context);
        super.prepare(Utils.merge(conf, options), context, new OutputCollector(collector) {
            @Override
            public List<Integer> emit(String stream, Collection<Tuple> anchors, List<Object> values) {
                List<Integer> tasks = super.emit(stream, anchors, values);
                progress.add(Progress.Counter.SENT, tasks.size());
                return tasks;
            }

            @Override
            public void emitDirect(int task, String stream, Collection<Tuple> anchors, List<Object> values) {
                super.emitDirect(task, stream, anchors, values);
                progress.add(Progress.Counter.SENT, 1);
            }

            @Override
            public void ack(Tuple input) {
                super.ack(input);
                progress.add(Progress.Counter.FINISHED, TupleUtils.isTick(input) ? 0 : 1);
            }

            @Override
            public void fail(Tuple input) {
                super.fail(input);
                progress.add(Progress.Counter.FINISHED, TupleUtils.isTick(input) ? 0 : 1);
            }
        });
    }

    @Override
    public void execute(Tuple input) {
        wiring.check(input);
        super.execute(input);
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
